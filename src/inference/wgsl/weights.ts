import { setFloat16 } from '@petamoriken/float16';
import type { Tier } from '../../gpu/device.ts';
import { type Layer, planesOf } from './layers.ts';

export const BYTES_PER_REAL: Readonly<Record<Tier, number>> = { f16: 2, f32: 4 };

/** The planes that a layer's threads compute. Depth-to-space has one for each output plane and pixel of a 2x2 block. */
export function computedPlanes({ output, shuffle }: Layer): number {
  return planesOf(output) * (shuffle ? 4 : 1);
}

/**
 * Weights in the order that a kernel reads them: by group of `groupPlanes` computed planes, input plane, tap, input
 * channel of that plane, then computed channel of the group. Channels that only pad a plane or a group get zeros.
 */
export function packWeights(layer: Layer, groupPlanes: number, tier: Tier): { weights: DataView; biases: DataView } {
  const { kernelSize, weights, biases, inputs } = layer.convolution;
  const taps = kernelSize ** 2;
  const groupSlots = 4 * groupPlanes;
  const slots = Math.ceil(computedPlanes(layer) / groupPlanes) * groupSlots;
  const inputSlots = inputSlotsOf(layer);
  const inputPlanes = (inputSlots[inputSlots.length - 1] >> 2) + 1;
  const packedWeights = new Float32Array(slots * inputPlanes * 4 * taps);
  const packedBiases = new Float32Array(slots);
  for (const [channel, bias] of biases.entries()) {
    const slot = computedSlot(layer, channel);
    packedBiases[slot] = bias;
    for (const [inputChannel, inputSlot] of inputSlots.entries()) {
      const block = Math.floor(slot / groupSlots) * inputPlanes + (inputSlot >> 2);
      for (let tap = 0; tap < taps; tap++) {
        const at = ((block * taps + tap) * 4 + (inputSlot & 3)) * groupSlots + (slot % groupSlots);
        packedWeights[at] = weights[(channel * inputs[0].channels + inputChannel) * taps + tap];
      }
    }
  }
  return { weights: encodeReals(packedWeights, tier), biases: encodeReals(packedBiases, tier) };
}

/** Where each input channel lies, given that every part of a concatenation starts on a new plane. */
function inputSlotsOf({ source }: Layer): number[] {
  let planes = 0;
  return source.flatMap(([{ activation }]) => {
    const first = 4 * planes;
    planes += planesOf(activation);
    return Array.from({ length: activation.channels }, (_, channel) => first + channel);
  });
}

/** Depth-to-space is only an order of the weights: the four pixels of one output plane become adjacent planes. */
function computedSlot({ shuffle, output }: Layer, channel: number): number {
  if (!shuffle) return channel;
  const [pixel, outputChannel] =
    shuffle === 'DCR'
      ? [Math.floor(channel / output.channels), channel % output.channels]
      : [channel & 3, channel >> 2];
  return 16 * (outputChannel >> 2) + 4 * pixel + (outputChannel & 3);
}

function encodeReals(values: Float32Array, tier: Tier): DataView {
  if (tier === 'f32') return new DataView(values.buffer, values.byteOffset, values.byteLength);
  const halves = new DataView(new ArrayBuffer(2 * values.length));
  for (let i = 0; i < values.length; i++) setFloat16(halves, 2 * i, values[i], true);
  return halves;
}
