import { SteadylightError } from '../error.ts';
import { type ByteImage, type FloatImage, formatSize, type Size, sameSize } from '../image/image.ts';
import { srgbEncoder } from '../image/srgb.ts';
import { checkRange, withDefaults } from '../options.ts';
import { meanFlip } from './flip.ts';
import { linearValues, type NamedImage } from './scored-image.ts';

/** A score is null where it has no value; docs/metrics.md says when. */
export interface Scores {
  readonly psnr: number | null;
  readonly tpsnr: number | null;
  readonly relMse: number | null;
  readonly flip: number | null;
}

export interface ScorerOptions {
  /** Linear images are scaled by 2 to this power before anything else. */
  readonly exposureEv: number;
  /** FLIP takes many times as long as the other three together. */
  readonly flip: boolean;
}

/** Errors below this are the rounding of 32-bit floats. It keeps the score of equal images a number. */
export const MAX_PSNR = 140;
const DEFAULTS: ScorerOptions = { exposureEv: 0, flip: true };
const ROLES = ['the test image', 'the reference', 'the second reference'];
const REL_MSE_FLOOR = 0.01;
const RUN_LENGTH = 4096;

/** Scores a sequence frame by frame. Of earlier frames, it keeps only the last one's errors. */
export class Scorer {
  readonly #options: ScorerOptions;
  readonly #sums = { psnr: 0, tpsnr: 0, relMse: 0, flip: 0 };
  #frameCount = 0;
  #first?: Size & { readonly name: string; readonly toneMapped: boolean };
  /** Test minus reference in the last frame, for each reference. */
  #errors: Float32Array[] = [];

  constructor(options?: Partial<ScorerOptions>) {
    this.#options = withDefaults(DEFAULTS, options);
    checkRange('exposureEv', this.#options.exposureEv, -64, 64);
  }

  /** Means over the frames so far. */
  get totals(): Scores {
    const { psnr, tpsnr, relMse, flip } = this.#sums;
    const count = this.#frameCount;
    return scoresOf(psnr / count, tpsnr / Math.max(count - 1, 0), relMse / count, flip / count);
  }

  /** For each pixel of the last frame, the root of the mean squared error of its display values. */
  get pixelErrors(): Float32Array {
    const [a = new Float32Array(0), b = a] = this.#errors;
    const squared = (i: number): number => (0.5 * (a[i] + b[i])) ** 2;
    return new Float32Array(a.length / 4).map((_, i) =>
      Math.sqrt((squared(4 * i) + squared(4 * i + 1) + squared(4 * i + 2)) / 3),
    );
  }

  /** A `secondReference` made with independent samples cancels the references' own noise. Give it always or never. */
  add(test: NamedImage, reference: NamedImage, secondReference?: NamedImage): Scores {
    const images = secondReference ? [test, reference, secondReference] : [test, reference];
    const [x, a, b = a] = images.map((image, role) => this.#checkedValues(image, image.name ?? ROLES[role]));
    if (this.#frameCount === 0) this.#errors = images.slice(1).map(() => new Float32Array(x.length));
    if (this.#errors.length !== images.length - 1) {
      throw new SteadylightError('bad-option', 'Only some frames have a second reference. Give one for all or none.');
    }
    const tone = { toneMapped: !(test.data instanceof Float32Array), gain: 2 ** this.#options.exposureEv };
    const mean = meanErrors([x, a, b], tone, this.#errors);
    const psnr = decibels(mean.spatial);
    const tpsnr = this.#frameCount++ > 0 ? decibels(mean.temporal) : Number.NaN;
    const flip = this.#options.flip ? meanFlip(displayPlanes(x, x, tone), displayPlanes(a, b, tone), test) : Number.NaN;
    this.#sums.psnr += psnr;
    if (this.#frameCount > 1) this.#sums.tpsnr += tpsnr;
    this.#sums.relMse += mean.relative;
    this.#sums.flip += flip;
    return scoresOf(psnr, tpsnr, mean.relative, flip);
  }

  #checkedValues(image: NamedImage, name: string): Float32Array {
    const toneMapped = !(image.data instanceof Float32Array);
    this.#first ??= { width: image.width, height: image.height, name, toneMapped };
    const first = this.#first;
    if (!sameSize(image, first)) {
      const found = `${name} is ${formatSize(image)}, but ${first.name} is ${formatSize(first)}`;
      throw new SteadylightError('bad-image', `Sizes differ: ${found}. Compare images of one size.`);
    }
    if (toneMapped !== first.toneMapped) {
      const found = `Of ${first.name} and ${name}, one is tone mapped and one is linear`;
      throw new SteadylightError('bad-image', `${found}. Compare PNG with PNG, or linear with linear.`);
    }
    if (toneMapped && this.#options.exposureEv !== 0) {
      throw new SteadylightError(
        'bad-option',
        `Exposure cannot apply to ${name}, which is tone mapped. Leave it at 0.`,
      );
    }
    return linearValues(image, name);
  }
}

/** The display values that `psnr` compares, as an opaque picture. */
export function displayImage({ width, height, data }: FloatImage, exposureEv: number): ByteImage {
  const [encode, gain] = [srgbEncoder(), 2 ** exposureEv];
  const bytes = new Uint8Array(data.length);
  for (let i = 0; i < data.length; i++) {
    bytes[i] = (i & 3) === 3 ? 255 : Math.round(255 * encode(displayed(gain * data[i], false)));
  }
  return { width, height, data: bytes };
}

interface Tone {
  readonly toneMapped: boolean;
  readonly gain: number;
}

/** What a display shows of an exposed value, before sRGB encoding. */
function displayed(value: number, toneMapped: boolean): number {
  if (toneMapped) return value;
  return value > 0 ? value / (1 + value) : 0;
}

type Images = readonly [test: Float32Array, a: Float32Array, b: Float32Array];
type Errors = Record<'spatial' | 'temporal' | 'relative', number>;

/** Replaces `errors` with this frame's. It goes in short runs, as V8 optimises one long loop less well. */
function meanErrors(images: Images, tone: Tone, errors: readonly Float32Array[]): Errors {
  const { length } = images[0];
  const count = 0.75 * length;
  const mean = { spatial: 0, temporal: 0, relative: 0 };
  for (let start = 0; start < length; start += RUN_LENGTH) {
    const sums = sumErrors(images, tone, errors, start, Math.min(start + RUN_LENGTH, length));
    for (const key of ['spatial', 'temporal', 'relative'] as const) mean[key] += sums[key] / count;
  }
  return mean;
}

/** Each squared error is a product of the errors against `a` and `b`. */
function sumErrors(
  [x, a, b]: Images,
  { toneMapped, gain }: Tone,
  [errorsA, errorsB = errorsA]: readonly Float32Array[],
  start: number,
  end: number,
): Errors {
  const encode = srgbEncoder();
  let spatial = 0;
  let temporal = 0;
  let relative = 0;
  for (let i = start; i < end; i++) {
    if ((i & 3) === 3) continue;
    const testValue = gain * x[i];
    const valueA = gain * a[i];
    const valueB = gain * b[i];
    const truth = 0.5 * (valueA + valueB);
    relative += ((testValue - valueA) * (testValue - valueB)) / (truth * truth + REL_MSE_FLOOR);

    const shown = encode(displayed(testValue, toneMapped));
    const errorA = Math.fround(shown - encode(displayed(valueA, toneMapped)));
    const errorB = b === a ? errorA : Math.fround(shown - encode(displayed(valueB, toneMapped)));
    spatial += errorA * errorB;
    // The error of the change between two frames is the change of their errors.
    temporal += (errorA - errorsA[i]) * (errorB - errorsB[i]);
    errorsA[i] = errorA;
    errorsB[i] = errorB;
  }
  return { spatial, temporal, relative };
}

/** The mean of two images as a display shows it, one plane a channel. */
function displayPlanes(a: Float32Array, b: Float32Array, { toneMapped, gain }: Tone): Float32Array[] {
  return [0, 1, 2].map((channel) => {
    const plane = new Float32Array(a.length / 4);
    for (let i = channel; i < a.length; i += 4) plane[i >> 2] = displayed(0.5 * gain * (a[i] + b[i]), toneMapped);
    return plane;
  });
}

/** NaN for a negative estimate, which two references give when their noise swamps the error. */
function decibels(meanSquaredError: number): number {
  return Math.min(-10 * Math.log10(meanSquaredError), MAX_PSNR);
}

function scoresOf(...values: [psnr: number, tpsnr: number, relMse: number, flip: number]): Scores {
  const [psnr, tpsnr, relMse, flip] = values.map((value) => (Number.isNaN(value) ? null : value));
  return { psnr, tpsnr, relMse, flip };
}
