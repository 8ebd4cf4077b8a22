import type { Tier } from '../../gpu/device.ts';
import { encodeHalves } from '../../half.ts';
import { computedPlanes, type Layer, planesOf } from './layers.ts';

/** One output channel's kernel for one input channel. A slot is a channel's place among planes, padding included. */
export interface SlotKernel {
  readonly computedSlot: number;
  readonly inputSlot: number;
  /** The part of the concatenation that the input channel comes from. */
  readonly part: number;
  /** Where its taps start in the convolution's weights. */
  readonly firstTap: number;
}

export function forEachKernel(layer: Layer, visit: (kernel: SlotKernel) => void): void {
  const { channels, kernelSize } = layer.convolution;
  let firstTap = 0;
  for (let channel = 0; channel < channels; channel++) {
    const computedSlot = computedSlotOf(layer, channel);
    let firstSlot = 0;
    for (const [part, [{ activation }]] of layer.source.entries()) {
      for (let i = 0; i < activation.channels; i++, firstTap += kernelSize ** 2) {
        visit({ computedSlot, inputSlot: firstSlot + i, part, firstTap });
      }
      firstSlot += 4 * planesOf(activation);
    }
  }
}

/** Padded with zeros to whole groups of `groupPlanes`. */
export function packBiases(layer: Layer, groupPlanes: number): Float32Array {
  const packed = new Float32Array(Math.ceil(computedPlanes(layer) / groupPlanes) * groupPlanes * 4);
  for (const [channel, bias] of layer.convolution.biases.entries()) packed[computedSlotOf(layer, channel)] = bias;
  return packed;
}

/** Depth-to-space is only an order of the weights: the four pixels of one output plane become adjacent planes. */
function computedSlotOf({ shuffle, output }: Layer, channel: number): number {
  if (!shuffle) return channel;
  const pixel = shuffle === 'DCR' ? Math.floor(channel / output.channels) : channel & 3;
  const outputChannel = shuffle === 'DCR' ? channel % output.channels : channel >> 2;
  return 16 * (outputChannel >> 2) + 4 * pixel + (outputChannel & 3);
}

/** The bytes of one plane at one pixel. */
export function bytesPerElement(tier: Tier): number {
  return tier === 'f32' ? 16 : 8;
}

export function encodeReals(values: Float32Array, tier: Tier): ArrayBufferView {
  return tier === 'f32' ? values : encodeHalves(values);
}
