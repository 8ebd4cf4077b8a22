import { computedPlanes, inputPlanes, type Layer } from './layers.ts';
import { forEachKernel } from './weights.ts';

/** A 3x3 kernel over an upsampled image sees only 2x2 distinct pixels, so its weights can be summed beforehand. */
export function isFolded({ convolution, source }: Layer, part: number): boolean {
  return convolution.kernelSize === 3 && source[part].every((view) => view.upsampled);
}

/** A folded kernel has 2x2 taps for each pixel of a 2x2 block: a 4x4 grid, with the pixel as the slower index. */
export const FOLDED_SIDE = 4;

/** For each row of a 3x3 kernel, the two rows of the folded grid that it adds to. Columns go the same way. */
const FOLDS = [
  [0, 2],
  [1, 2],
  [1, 3],
];

/** The taps that each input plane has room for. */
export function blockTaps(layer: Layer): number {
  return (layer.source.some((_, part) => isFolded(layer, part)) ? FOLDED_SIDE : layer.convolution.kernelSize) ** 2;
}

/**
 * Weights in the order that a register kernel reads them: by group of `groupPlanes` computed planes, input plane, tap,
 * input channel of that plane, then computed channel of the group. What only pads a plane or a group is zero.
 */
export function packRegisterWeights(layer: Layer, groupPlanes: number): Float32Array {
  const { kernelSize, weights } = layer.convolution;
  const planes = inputPlanes(layer);
  const groupSlots = 4 * groupPlanes;
  const tapLength = 4 * groupSlots;
  const blockLength = blockTaps(layer) * tapLength;
  const packed = new Float32Array(Math.ceil(computedPlanes(layer) / groupPlanes) * planes * blockLength);
  const plainTargets = Array.from({ length: kernelSize ** 2 }, (_, tap) => [tap]);
  const foldedTargets = FOLDS.flatMap((rows) =>
    FOLDS.map((columns) => rows.flatMap((row) => columns.map((column) => row * FOLDED_SIDE + column))),
  );
  const targetsByPart = layer.source.map((_, part) => (isFolded(layer, part) ? foldedTargets : plainTargets));
  forEachKernel(layer, ({ computedSlot, inputSlot, part, firstTap }) => {
    const block = Math.floor(computedSlot / groupSlots) * planes + (inputSlot >> 2);
    const first = block * blockLength + (inputSlot & 3) * groupSlots + (computedSlot % groupSlots);
    const targets = targetsByPart[part];
    for (let tap = 0; tap < targets.length; tap++) {
      for (const target of targets[tap]) packed[first + target * tapLength] += weights[firstTap + tap];
    }
  });
  return packed;
}
