import { Float16Array } from '@petamoriken/float16';
import { readBuffer } from '../../src/gpu/readback.ts';

const ARRAYS = { f16: Float16Array, matrix: Float16Array, f32: Float32Array };

/** Where each value of a [channels, height, width] array lies in a tensor, given the size that the network runs at. */
function placesOf(tensor, size, level) {
  const { origin, rowStride, planeStride } = tensor.layout(size);
  const [width, height] = [size.width >> level, size.height >> level];
  return Uint32Array.from({ length: tensor.channels * height * width }, (_, i) => {
    const [channel, y, x] = [Math.floor(i / (width * height)), Math.floor(i / width) % height, i % width];
    return 4 * (origin + (channel >> 2) * planeStride + y * rowStride + x) + (channel & 3);
  });
}

/** Fills a network's input from values in PyTorch's order. */
export function writeTensor(device, tensor, tier, size, values) {
  const packed = new Float32Array(4 * Math.ceil(tensor.channels / 4) * tensor.layout(size).planeStride);
  for (const [i, place] of placesOf(tensor, size, 0).entries()) packed[place] = values[i];
  device.queue.writeBuffer(tensor.binding.buffer, tensor.binding.offset, new ARRAYS[tier](packed).buffer);
}

/** A network's output in PyTorch's order. `level` is how many times its size is halved. */
export async function readTensor(device, tensor, tier, size, level) {
  const { buffer, offset, size: bytes } = tensor.binding;
  const packed = new ARRAYS[tier]((await readBuffer(device, buffer, offset + bytes)).slice(offset));
  return Float32Array.from(placesOf(tensor, size, level), (place) => packed[place]);
}
