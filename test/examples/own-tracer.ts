import { globals } from 'webgpu';
import { Tracer } from '../../examples/own-tracer/tracer.ts';

// A page has these: GPUTextureUsage and the like.
Object.assign(globalThis, globals);

export { Tracer };

/** Records, submits, and gives what `record` gave. */
export function submitted(device, record) {
  const encoder = device.createCommandEncoder();
  const result = record(encoder);
  device.queue.submit([encoder.finish()]);
  return result;
}
