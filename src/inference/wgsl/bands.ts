// Which rows each step of a network must compute, so that its last step can do one band.
import type { Rows } from '../network.ts';
import type { Activation, Layer } from './layers.ts';

/** A layer, or without one what the network's user records: writing the input, or reading the outputs. */
export interface Step {
  readonly layer?: Layer;
  readonly reads: readonly Activation[];
  readonly writes: readonly Activation[];
}

export interface Band {
  /** The rows of the network's input that it stands for. */
  readonly rows: Rows;
  /** For each step, at its convolution's level or else the input's. */
  readonly stepRows: readonly Rows[];
  /** What is written of each image that holds only a band. */
  readonly stored: ReadonlyMap<Activation, Rows>;
}

/** The input is written by workgroups of this many rows. */
const INPUT_TILE = 16;

export function rowsAtLevel({ first, end }: Rows, level: number): Rows {
  return { first: Math.floor(first / 2 ** level), end: Math.ceil(end / 2 ** level) };
}

function hull(all: readonly Rows[]): Rows {
  return { first: Math.min(...all.map(({ first }) => first)), end: Math.max(...all.map(({ end }) => end)) };
}

function widened({ first, end }: Rows, margin: number, multiple: number, height: number): Rows {
  return {
    first: Math.max(0, Math.floor((first - margin) / multiple) * multiple),
    end: Math.min(height, Math.ceil((end + margin) / multiple) * multiple),
  };
}

/** Works back from the last step. The halos that the earlier ones need are computed again for each band. */
export function planBand(steps: readonly Step[], partial: ReadonlySet<Activation>, rows: Rows, height: number): Band {
  const stored = new Map<Activation, Rows>();
  const include = (image: Activation, more: Rows): void => {
    if (partial.has(image)) stored.set(image, hull([more, stored.get(image) ?? more]));
  };
  const stepRows = steps.toReversed().map(({ layer, reads, writes }, distance) => {
    const level = layer?.convolution.level ?? 0;
    const wanted = writes.flatMap((image) => {
      const needed = stored.get(image);
      return needed ? [rowsAtLevel(needed, level - image.level)] : [];
    });
    // The filters after a network look at the input's neighbours, so it always reaches past the band.
    if (!layer) wanted.push(widened(rows, 1, 1, height));
    // Tiles start at even rows, for pooling and upsampling.
    const multiple = layer ? 2 : INPUT_TILE;
    const own = distance === 0 ? rowsAtLevel(rows, level) : widened(hull(wanted), 0, multiple, height >> level);
    for (const image of [...writes, ...reads]) include(image, rowsAtLevel(own, image.level - level));
    if (layer?.convolution.kernelSize !== 3) return own;
    const window = widened(own, 1, 1, height >> level);
    for (const { activation } of layer.source.flat())
      include(activation, rowsAtLevel(window, activation.level - level));
    return own;
  });
  return { rows, stepRows: stepRows.reverse(), stored };
}
