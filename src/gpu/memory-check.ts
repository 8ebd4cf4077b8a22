import { SteadylightError } from '../error.ts';

/** Resolves with an error if an allocation did not fit. */
export type MemoryCheck = Promise<SteadylightError | undefined>;

/** WebGPU answers a lack of memory with an invalid object, and tells only an error scope. */
export function checkedAllocation<T>(
  device: GPUDevice,
  what: string,
  allocate: () => T,
  onCheck: (check: MemoryCheck) => void,
): T {
  const judge = (cause: GPUError | null): SteadylightError | undefined => {
    if (!cause) return undefined;
    const remedy = 'Use a smaller size, model or scene, or close other programs that use the GPU.';
    return new SteadylightError('out-of-memory', `The GPU ran out of memory for the ${what}. ${remedy}`, { cause });
  };
  device.pushErrorScope('out-of-memory');
  try {
    return allocate();
  } finally {
    // A scope fails only with its device, and that is reported on its own.
    onCheck(device.popErrorScope().then(judge, () => undefined));
  }
}
