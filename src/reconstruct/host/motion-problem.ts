import type { Offset } from '../../frame/frame.ts';
import type { Size } from '../../image/image.ts';
import type { Conventions } from './host-guides.ts';

export interface MotionProbe {
  readonly motionPx: Float32Array;
  /** For each of `motionGuesses`. */
  readonly mismatches: Float32Array;
}

/** A way in which the motion may be wrong, and what would put it right. */
interface Guess {
  readonly factor: Offset;
  readonly faults: readonly string[];
  readonly scale: Offset;
  /** Whether it is 'pixels' or 'uv' that the motion is really in, if not what was declared. */
  readonly units?: Conventions['motionUnits'];
}

const SIGNS: readonly [Offset, string?][] = [
  [[1, 1]],
  [[-1, -1], 'has the wrong sign'],
  [[1, -1], 'has y the wrong way'],
  [[-1, 1], 'has x the wrong way'],
];

/** Another guess must leave less than this share of the mismatch, */
const CONVINCING_SHARE = 0.6;
/** and differ from the given motion by this much on average: under a pixel, any guess fits about as well. */
const LEAST_DIFFERENCE_PX = 0.5;
/** Of guesses this close to the best, the simplest is named. */
const TIE = 1.1;

/** The motion as it is comes first, then the simpler mistakes before the compound ones, and last no motion at all. */
export function motionGuesses({ width, height }: Size): Guess[] {
  const sizes: { factor: Offset; scale: number; fault?: string; units?: Guess['units'] }[] = [
    { factor: [1, 1], scale: 1 },
    { factor: [0.5, 0.5], scale: 0.5, fault: 'is twice too long, as a difference of clip-space positions is' },
    { factor: [2, 2], scale: 2, fault: 'is half as long as it should be' },
    { factor: [1 / width, 1 / height], scale: 1, fault: 'is in pixels', units: 'pixels' },
    { factor: [width, height], scale: 1, fault: 'is in UV', units: 'uv' },
  ];
  const guesses = sizes.flatMap(({ factor, scale, fault, units }) =>
    SIGNS.map(
      ([[x, y], signFault]): Guess => ({
        factor: [x * factor[0], y * factor[1]],
        scale: [x * scale, y * scale],
        faults: [fault, signFault].filter((each) => each !== undefined),
        units,
      }),
    ),
  );
  return [...guesses, { factor: [0, 0], scale: [0, 0], faults: [] }];
}

/** Names the mistake, if the guides match their past clearly better under another reading of the motion. */
export function motionProblem(
  probes: readonly MotionProbe[],
  size: Size,
  conventions: Conventions,
): string | undefined {
  const mean = (of: (probe: MotionProbe) => number): number =>
    probes.reduce((sum, probe) => sum + of(probe), 0) / probes.length;
  const guesses = motionGuesses(size).map((guess, i) => ({ ...guess, error: mean(({ mismatches }) => mismatches[i]) }));
  const [given, none] = [guesses[0], guesses[guesses.length - 1]];
  const least = Math.min(...guesses.map(({ error }) => error));
  const best = [none, ...guesses].find(({ error }) => error <= TIE * least) ?? given;
  const [x, y] = best.factor;
  const differencePx = mean(({ motionPx }) => Math.hypot(motionPx[0] * (x - 1), motionPx[1] * (y - 1)));
  if (best.error >= CONVINCING_SHARE * given.error || differencePx < LEAST_DIFFERENCE_PX) return undefined;
  if (best === none) {
    const remedy = 'Give current minus previous position, without jitter, since the last frame that was committed.';
    return `The motion explains the change in the guides less well than no motion does. ${remedy}`;
  }
  const scale = `motionScale: [${conventions.motionScale.map((each, axis) => each * best.scale[axis]).join(', ')}]`;
  const units = best.units ? ` and motionUnits: '${best.units}'` : '';
  return `The motion ${best.faults.join(', and ')}. Set ${scale}${units}.`;
}
