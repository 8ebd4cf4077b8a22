import { readBuffer } from '../../src/gpu/readback.ts';
import { AsyncRecorder } from '../../src/inference/library/async-recorder.ts';

const ARRAYS = { f16: Float16Array, matrix: Float16Array, f32: Float32Array };

/** Where each value of a [channels, height, width] array lies in a tensor, given the size that the network runs at. */
function placesOf({ channels, level }, size) {
  const pixels = (size.width >> level) * (size.height >> level);
  return Uint32Array.from({ length: channels * pixels }, (_, i) => {
    const channel = Math.floor(i / pixels);
    return 4 * ((channel >> 2) * pixels + (i % pixels)) + (channel & 3);
  });
}

function writeTensor(device, tensor, tier, size, values) {
  const packed = new Float32Array(4 * Math.ceil(tensor.channels / 4) * size.width * size.height);
  for (const [i, place] of placesOf(tensor, size).entries()) packed[place] = values[i];
  device.queue.writeBuffer(tensor.binding.buffer, tensor.binding.offset, new ARRAYS[tier](packed).buffer);
}

async function readTensor(device, tensor, tier, size) {
  const { buffer, offset, size: bytes } = tensor.binding;
  const packed = new ARRAYS[tier]((await readBuffer(device, buffer, offset + bytes)).slice(offset));
  return Float32Array.from(placesOf(tensor, size), (place) => packed[place]);
}

/** Runs a network whose tensors are whole. The input and the outputs are in PyTorch's order. */
export async function runNetwork({ device, network, tier }, size, values) {
  const recorder = new AsyncRecorder(device);
  let tensors = {};
  network.record(recorder, size, {
    writeInput: (input) => writeTensor(device, input, tier, size, values),
    readOutputs: (outputs) => (tensors = outputs),
  });
  await recorder.submitAsync();
  const outputs = {};
  for (const [name, tensor] of Object.entries(tensors)) outputs[name] = await readTensor(device, tensor, tier, size);
  return outputs;
}
