/** Frames from `first` to `last`, rendered with one history. */
export interface Run {
  readonly first: number;
  readonly last: number;
}

export interface PlanRequest {
  readonly start: number;
  readonly frames: number;
  /** How many frames before `start` to render only for their history. */
  readonly warmUp: number | 'auto';
  /** Frames in the range that need no rendering, in order. */
  readonly finished: readonly number[];
  /** Whether the method draws on earlier frames while things move. */
  readonly remembersMotion: boolean;
  /** Whether a frame shows the same as the one before. */
  readonly isStill: (frame: number) => boolean;
}

/** The slowest thing to forget is the exposure, which keeps 0.9 a frame: under 1% after these. */
const MOVING_WARM_UP = 48;
/** An image at rest improves for as long as the rest lasts, but after this many frames hardly visibly. */
const LONGEST_REST = 256;

/** The runs that give the missing frames the history that they would have had in one whole render. */
export function planRuns(request: PlanRequest): Run[] {
  const { start, frames, warmUp, finished } = request;
  const earliest = Math.max(0, start - (warmUp === 'auto' ? framesRemembered(start, request) : warmUp));
  const runs: Run[] = [];
  let missing = start;
  for (const next of [...finished, start + frames]) {
    if (missing < next) {
      const first = missing === start ? earliest : Math.max(earliest, missing - framesRemembered(missing, request));
      const joined = first <= (runs.at(-1)?.last ?? -Infinity) + 1 ? runs.pop() : undefined;
      runs.push({ first: joined?.first ?? first, last: next - 1 });
    }
    missing = next + 1;
  }
  return runs;
}

export function* framesOf(runs: readonly Run[]): Generator<number> {
  for (const { first, last } of runs) for (let frame = first; frame <= last; frame++) yield frame;
}

export function frameCount(runs: readonly Run[]): number {
  return runs.reduce((sum, { first, last }) => sum + last - first + 1, 0);
}

function framesRemembered(frame: number, { isStill, remembersMotion }: PlanRequest): number {
  let rest = 0;
  while (rest < Math.min(frame, LONGEST_REST) && isStill(frame - rest)) rest++;
  return rest + (remembersMotion ? MOVING_WARM_UP : 0);
}
