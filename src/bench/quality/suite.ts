import * as v from 'valibot';
import builtin from '../../../benchmarks/builtin.json' with { type: 'json' };
import { SteadylightError } from '../../error.ts';
import { DEFAULT_SETTINGS, MAX_BOUNCES, MAX_SIDE, MAX_SPP } from '../../pipeline/settings.ts';
import { isStill } from './clip-kind.ts';
import { readJsonFile } from './json-file.ts';
import { MAX_FRAMES, MAX_REFERENCE_SPP, MAX_SCORED_PIXELS } from './limits.ts';

/** Also a part of file names and of lists on the command line. */
export const NAME = /^[a-z\d][\w-]*$/i;
export const NAME_REMEDY = 'Give a name of letters, digits, - and _';

type Numeric = v.GenericSchema<number>;

const text = v.string('Give a string');
const name = v.pipe(text, v.regex(NAME, NAME_REMEDY));
const numberFrom = (min: number, max: number, remedy = `Give a number from ${min} to ${max}`): Numeric =>
  v.pipe(v.number(remedy), v.minValue(min, remedy), v.maxValue(max, remedy));
const integerFrom = (min: number, max: number, remedy = `Give a whole number from ${min} to ${max}`): Numeric =>
  v.pipe(numberFrom(min, max, remedy), v.integer(remedy));
const listOf = <T extends v.GenericSchema>(item: T): v.ArraySchema<T, string> => v.array(item, 'Give a list');

function objectOf<T extends v.ObjectEntries>(
  entries: T,
): v.StrictObjectSchema<T, (issue: v.StrictObjectIssue) => string> {
  return v.strictObject(entries, ({ expected }) => {
    if (expected === 'never') return `Use the keys ${Object.keys(entries).join(', ')}`;
    return expected === 'Object' ? 'Give an object' : 'Add it';
  });
}

const coordinate = numberFrom(-1e9, 1e9);
const point = v.strictTuple([coordinate, coordinate, coordinate], 'Give [x, y, z]');
const side = integerFrom(1, MAX_SIDE);
const offset = integerFrom(0, MAX_SIDE - 1);
const frameNumber = integerFrom(0, MAX_FRAMES - 1);
const spp = numberFrom(0.25, MAX_SPP);

const cameraSchema = objectOf({
  name: v.optional(text),
  from: v.optional(point),
  at: v.optional(point),
  fovDegrees: v.optional(numberFrom(0.01, 179)),
  orbitDegrees: v.optional(numberFrom(-180, 180), 0),
  panDegrees: v.optional(numberFrom(-180, 180), 0),
  dolly: v.optional(coordinate, 0),
  swingFrames: v.optional(integerFrom(4, MAX_FRAMES)),
});

const pair = v.pipe(
  v.strictTuple([frameNumber, frameNumber], 'Give two frame numbers, like [15, 16]'),
  v.check(([first, second]) => second === first + 1, 'Give two consecutive frames, like [15, 16]'),
);
const pairList = v.pipe(v.array(pair, 'Give a list of frame pairs, or "all"'), v.nonEmpty('Give at least one pair'));

const factor = v.optional(numberFrom(1e-6, 1e6), 1);
const scaledSchema = objectOf({ from: name, lights: factor, geometry: factor });

const clipSchema = objectOf({
  name,
  scene: text,
  environment: v.optional(text),
  size: v.strictTuple([side, side], 'Give [width, height]'),
  frames: integerFrom(2, MAX_FRAMES),
  camera: v.optional(cameraSchema, {}),
  cut: v.optional(objectOf({ frame: integerFrom(1, MAX_FRAMES - 1), camera: cameraSchema })),
  animation: v.optional(text),
  animationStartFrame: v.optional(integerFrom(0, 1e6), 0),
  pairs: v.lazy((given) => (given === 'all' ? v.literal('all') : pairList)),
  windows: v.optional(listOf(v.strictTuple([offset, offset, side, side], 'Give [left, top, width, height]')), []),
  exposureEv: numberFrom(-64, 64),
  referenceSpp: integerFrom(1, MAX_REFERENCE_SPP),
  sweepSpp: v.optional(listOf(spp), []),
  rows: v.optional(listOf(text)),
  changeFrame: v.optional(integerFrom(1, MAX_FRAMES - 1)),
  scaled: v.optional(scaledSchema),
});

const suiteSchema = objectOf({
  name: text,
  spp: v.optional(spp, DEFAULT_SETTINGS.spp),
  bounces: v.optional(integerFrom(1, MAX_BOUNCES), DEFAULT_SETTINGS.bounces),
  rows: v.optional(listOf(text)),
  flip: v.optional(v.boolean('Give true or false')),
  defaults: v.optional(objectOf(v.partial(clipSchema).entries)),
  clips: v.pipe(listOf(v.looseObject({}, 'Give an object')), v.nonEmpty('Give at least one clip')),
});

export type CameraMove = v.InferOutput<typeof cameraSchema>;
export type Clip = v.InferOutput<typeof clipSchema>;
export type Scaling = v.InferOutput<typeof scaledSchema>;

/** docs/quality.md describes each key. */
export interface Suite extends Omit<v.InferOutput<typeof suiteSchema>, 'defaults' | 'clips'> {
  readonly clips: readonly Clip[];
}

export function builtinSuite(): Suite {
  return parseSuite(builtin, 'the built-in suite');
}

export async function readSuiteFile(path: string): Promise<Suite> {
  return parseSuite(
    await readJsonFile('the suite', path, 'Give a suite in plain JSON, with no comment or trailing comma.'),
    path,
  );
}

/** Checks a suite, and gives each clip the suite's defaults. `source` is for messages. */
export function parseSuite(json: unknown, source: string): Suite {
  const { defaults, clips: given, ...rest } = parse(suiteSchema, json, source);
  const clips = given.map((clip, i) => {
    const from = (clip.scaled as Partial<Scaling> | null | undefined)?.from;
    const original = given.find((other) => other.name === from && !other.scaled);
    if (typeof from === 'string' && !original) {
      const found = `In ${source}, clips[${i}].scaled.from is ${JSON.stringify(from)}`;
      throw new SteadylightError('bad-option', `${found}. Name a clip that is not scaled itself.`);
    }
    return parse(clipSchema, { ...defaults, ...(from && original), ...clip }, source, `clips[${i}]`);
  });
  for (const clip of clips) {
    const isRepeated = clips.find((other) => other.name === clip.name) !== clip;
    const fault = isRepeated ? 'is named twice. Rename one' : faultOf(clip);
    if (fault) throw new SteadylightError('bad-option', `In ${source}, the clip "${clip.name}" ${fault}.`);
  }
  return { ...rest, clips };
}

/** In rising order, each once. */
export function scoredFrames({ pairs, frames }: Clip): number[] {
  if (pairs === 'all') return Array.from({ length: frames }, (_, frame) => frame);
  return [...new Set(pairs.flat())].sort((a, b) => a - b);
}

export interface SuiteChanges {
  /** The names of the clips to keep. */
  readonly clips?: readonly string[];
  /** Shrinks every image and window. */
  readonly scale?: number;
  readonly referenceSpp?: number;
}

export function changeSuite(suite: Suite, { clips: wanted, scale = 1, referenceSpp }: SuiteChanges): Suite {
  const names = suite.clips.map((clip) => clip.name);
  const unknown = wanted?.find((clip) => !names.includes(clip));
  if (unknown !== undefined) {
    throw new SteadylightError('bad-option', `The suite has no clip "${unknown}". Use ${names.join(', ')}.`);
  }
  const start = (pixels: number): number => Math.floor(pixels * scale);
  const extent = (pixels: number): number => Math.ceil(pixels * scale);
  const clips = suite.clips
    .filter((clip) => wanted?.includes(clip.name) ?? true)
    .map(
      (clip): Clip => ({
        ...clip,
        size: [extent(clip.size[0]), extent(clip.size[1])],
        windows: clip.windows.map(([left, top, width, height]) => [
          start(left),
          start(top),
          extent(width),
          extent(height),
        ]),
        referenceSpp: referenceSpp ?? clip.referenceSpp,
      }),
    );
  return { ...suite, clips };
}

function parse<T extends v.GenericSchema>(schema: T, json: unknown, source: string, root = ''): v.InferOutput<T> {
  const { success, output, issues } = v.safeParse(schema, json, { abortEarly: true });
  if (success) return output;
  const [{ path, input, message, type }] = issues;
  const steps = path?.map(({ key }) => (typeof key === 'number' ? `[${key}]` : `.${key}`)) ?? [];
  const place = [root, ...steps].join('').replace(/^\./, '') || 'the suite';
  const isUnknown = type === 'strict_object' && path?.at(-1)?.origin === 'key';
  const found = input === undefined ? 'missing' : isUnknown ? 'unknown' : JSON.stringify(input).slice(0, 60);
  throw new SteadylightError('bad-option', `In ${source}, ${place} is ${found}. ${message}.`);
}

/** What is wrong with values that are each valid alone. */
function faultOf(clip: Clip): string | undefined {
  const { size, frames, cut, windows, changeFrame } = clip;
  const scored = scoredFrames(clip);
  const last = Math.max(...scored, cut?.frame ?? 0);
  if (last >= frames) return `names frame ${last}, but has frames 0 to ${frames - 1}. Change frames, pairs or cut`;
  const outside = windows.find(([left, top, width, height]) => left + width > size[0] || top + height > size[1]);
  if (outside) return `has the window [${outside.join(', ')}] outside its ${size.join('x')} pixels. Move or shrink it`;
  if (changeFrame && !(scored.includes(changeFrame - 1) && scored.includes(changeFrame))) {
    return `has the changeFrame ${changeFrame}, which needs scores. Add the pair [${changeFrame - 1}, ${changeFrame}]`;
  }
  const pixels = (isStill(clip) ? 1 : scored.length) * size[0] * size[1];
  if (pixels <= MAX_SCORED_PIXELS) return undefined;
  return `scores ${pixels} pixels, and the limit is ${MAX_SCORED_PIXELS}. Give fewer pairs or a smaller size`;
}
