import type { Env } from 'onnxruntime-web';
import { SteadylightError } from '../../error.ts';

let lent: GPUDevice | undefined;

/** Makes ONNX Runtime use `device`. It takes one device for good, and only by requesting it from an adapter. */
export function lendDevice(env: Env, device: GPUDevice): void {
  if (device === lent) return;
  if (env.webgpu.adapter) {
    const remedy = 'Use that device, start the page or process again, or use the wgsl back end.';
    throw new SteadylightError('unsupported', `ONNX Runtime is bound to another GPU device for good. ${remedy}`);
  }
  const { limits, features, adapterInfo: info } = device;
  const queue = facade(device.queue, {
    // Weights come in views of a SharedArrayBuffer, which Dawn refuses in Node.
    writeBuffer(buffer: GPUBuffer, offset: number, data: ArrayBuffer | Uint8Array, start: number, bytes: number) {
      const all = data instanceof Uint8Array ? data : new Uint8Array(data);
      device.queue.writeBuffer(buffer, offset, all.slice(start, start + bytes));
    },
  });
  const requestDevice = async (): Promise<GPUDevice> => facade(device, { queue });
  env.webgpu.adapter = { limits, features, info, requestDevice } as GPUAdapter;
  lent = device;
}

/** `target` with some members replaced. Assignments stay in the facade, so the owner's error handler is kept. */
function facade<T extends object>(target: T, replaced: object): T {
  return new Proxy(replaced, {
    get(own, key) {
      if (Object.hasOwn(own, key)) return Reflect.get(own, key);
      const member = Reflect.get(target, key);
      return typeof member === 'function' ? member.bind(target) : member;
    },
  }) as T;
}
