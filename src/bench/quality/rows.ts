import { SteadylightError } from '../../error.ts';
import { DEVICE_TIERS } from '../../gpu/device.ts';
import { MODEL_PRESETS, type Model } from '../../model/model.ts';
import { loadModelFolder, readModelFile } from '../../node/model-folder.ts';
import { checkRange } from '../../options.ts';
import { MAX_SPP, type RenderSettings } from '../../pipeline/settings.ts';
import { loadOidn, OIDN_WEIGHT_FILES, type OidnNetwork, type OidnSource } from '../oidn.ts';
import { modelHashes, sha256 } from '../portable/model-hashes.ts';
import { type Clip, NAME, NAME_REMEDY, type Suite } from './suite.ts';

type Source =
  | { readonly type: 'raw' }
  | { readonly type: 'temporal'; readonly settings: Partial<RenderSettings> }
  | { readonly type: 'oidn'; readonly oidn: OidnSource }
  | { readonly type: 'frames'; readonly folder: string };

export interface Row {
  /** `method`, with `@spp` if that is not the suite's. */
  readonly name: string;
  readonly method: string;
  readonly spp: number;
  readonly source: Source;
}

export interface RowChoice {
  /** In place of the suite's. The added models and folders run too. */
  readonly rows?: readonly string[];
  /** Folders by the names of their rows. */
  readonly models: ReadonlyMap<string, string>;
  readonly frameFolders: ReadonlyMap<string, string>;
  readonly oidnFolder?: string;
}

export interface ChosenRows {
  readonly rows: readonly Row[];
  /** The SHA-256 of each file of weights that the rows use, by `model/file`. */
  readonly hashes: Readonly<Record<string, string>>;
  /** The suite's rows that cannot run without Open Image Denoise's weights. */
  readonly leftOut: readonly string[];
}

const UNIFORM = '-uniform';
const OIDN_NETWORKS: Readonly<Record<string, OidnNetwork>> = { 'oidn-small': 'small', 'oidn-base': 'base' };
const ROW_NAME = /^(.*?)(?:@([\d.]+))?$/s;
const withUniform = (model: string): string[] => [model, model + UNIFORM];

type Loader = (hashes: Record<string, string>) => Promise<Source>;

/** Resolves the rows' names, and loads and checks the weights that they need. */
export async function chooseRows(suite: Suite, choice: RowChoice): Promise<ChosenRows> {
  const loaders = loadersOf(choice);
  for (const clip of suite.clips) checkClipRows(clip, suite);
  const rows = new Map<string, Row>();
  const loaderOfRow = new Map<string, Loader>();
  const hashes = {};
  const leftOut = [];
  const asked = askedRows(choice);
  for (const given of [...(choice.rows ? [] : listedRows(suite)), ...asked]) {
    const [, method, sppText] = ROW_NAME.exec(given) as RegExpExecArray;
    const load = loaders.get(given) ?? loaders.get(method);
    if (!load) {
      const known = [...loaders.keys()].filter((name) => !name.includes(':'));
      const remedy = `Use ${known.join(', ')}; add :f32 for a model's tier, and @8 for 8 samples a pixel.`;
      throw new SteadylightError('bad-option', `There is no row "${given}". ${remedy}`);
    }
    const spp = Number(sppText ?? suite.spp);
    checkRange(`The spp of the row "${given}"`, spp, 0.25, MAX_SPP);
    if (Object.hasOwn(OIDN_NETWORKS, method) && choice.oidnFolder === undefined && !asked.includes(given)) {
      leftOut.push(given);
      continue;
    }
    const row = rowAt({ method, source: await load(hashes) }, spp, suite);
    if ((loaderOfRow.get(row.name) ?? load) !== load) throw takenError(given);
    loaderOfRow.set(row.name, load);
    rows.set(row.name, row);
    if (choice.rows?.includes(given) || choice.frameFolders.has(given)) checkIsRun(row, suite);
  }
  if (rows.size === 0) throw new SteadylightError('bad-option', 'No row is left to run. Name some with --rows.');
  return { rows: [...rows.values()], hashes, leftOut };
}

/** The rows of `--rows`, then those of each added model or folder of frames that it does not mention. */
function askedRows({ rows = [], models, frameFolders }: RowChoice): string[] {
  const methods = rows.map((row) => (frameFolders.has(row) ? row : row.split(/[@:]/)[0]));
  const added = [...models.keys().map(withUniform), ...frameFolders.keys().map((name) => [name])];
  return [...rows, ...added.filter((names) => !names.some((name) => methods.includes(name))).flat()];
}

function checkIsRun(row: Row, suite: Suite): void {
  if (suite.clips.some((clip) => rowsOfClip([row], clip, suite).length > 0)) return;
  const found = `No clip runs the row "${row.name}", as each lists its own rows without it`;
  throw new SteadylightError('bad-option', `${found}. Add it to a clip's rows, or choose other clips.`);
}

function takenError(name: string): SteadylightError {
  return new SteadylightError('bad-option', `The row name "${name}" is taken. Give another.`);
}

/** A clip's own list narrows the suite's rows. Those that the command adds run on every clip. */
export function rowsOfClip(rows: readonly Row[], clip: Clip, suite: Suite): Row[] {
  const listed = listedRows(suite);
  return rows.filter(({ name }) => !clip.rows || clip.rows.includes(name) || !listed.includes(name));
}

function checkClipRows({ name, rows }: Clip, suite: Suite): void {
  const listed = listedRows(suite);
  const unknown = rows?.find((row) => !listed.includes(row));
  if (unknown === undefined) return;
  const found = `The clip "${name}" names the row "${unknown}", which the suite lacks`;
  throw new SteadylightError('bad-option', `${found}. Add it to the suite's rows, or use ${listed.join(', ')}.`);
}

/** The further rows that show quality against spp: one curve for each renderable method but a model's variants. */
export function sweepRows(rows: readonly Row[], sweepSpp: readonly number[], suite: Suite): Row[] {
  return rows
    .filter(({ method, spp, source }) => spp === suite.spp && source.type !== 'frames' && !isVariant(method))
    .flatMap((row) => [...new Set(sweepSpp)].map((spp) => rowAt(row, spp, suite)))
    .filter(({ name }) => !rows.some((row) => row.name === name));
}

function isVariant(method: string): boolean {
  return method.endsWith(UNIFORM) || method.includes(':');
}

function rowAt({ method, source }: Pick<Row, 'method' | 'source'>, spp: number, suite: Suite): Row {
  return { name: spp === suite.spp ? method : `${method}@${spp}`, method, spp, source };
}

function listedRows({ rows, spp }: Suite): readonly string[] {
  if (rows) return rows;
  const doubled = MODEL_PRESETS.map((model) => `${model}${UNIFORM}@${Math.min(2 * spp, MAX_SPP)}`);
  return ['raw', 'taa', 'svgf', ...Object.keys(OIDN_NETWORKS), ...MODEL_PRESETS.flatMap(withUniform), ...doubled];
}

function loadersOf({ models, frameFolders, oidnFolder }: RowChoice): Map<string, Loader> {
  const loaders = new Map<string, Loader>();
  const add = (name: string, load: Loader, stem = name): void => {
    if (!NAME.test(stem)) throw new SteadylightError('bad-option', `A row is named "${name}". ${NAME_REMEDY}.`);
    if (loaders.has(name)) throw takenError(name);
    loaders.set(name, load);
  };
  add('raw', async () => ({ type: 'raw' }));
  for (const method of ['accumulate', 'taa', 'svgf'] as const) {
    add(method, async () => ({ type: 'temporal', settings: { method } }));
  }
  for (const [name, network] of Object.entries(OIDN_NETWORKS)) add(name, oidnLoader(name, network, oidnFolder));
  for (const [name, folder] of new Map([...MODEL_PRESETS.map((preset) => [preset, preset] as const), ...models])) {
    const load = modelLoader(name, folder);
    add(name, load({ sampling: 'adaptive' }));
    add(name + UNIFORM, load({ sampling: 'uniform' }));
    for (const tier of DEVICE_TIERS) add(`${name}:${tier}`, load({ sampling: 'adaptive', tier }), name);
  }
  for (const [name, folder] of frameFolders) {
    add(name, async () => ({ type: 'frames', folder }), ROW_NAME.exec(name)?.[1]);
  }
  return loaders;
}

function oidnLoader(name: string, network: OidnNetwork, folder: string | undefined): Loader {
  return async (hashes) => {
    if (folder === undefined) {
      throw new SteadylightError('bad-option', `The row "${name}" needs weights. Give their folder with --oidn.`);
    }
    hashes[`oidn/${OIDN_WEIGHT_FILES[network]}`] = await sha256((await loadOidn({ folder, network })).weights);
    return { type: 'oidn', oidn: { folder, network } };
  };
}

/** A model's rows share one object, and so what the engine derives from its weights. */
function modelLoader(name: string, folder: string): (settings: Partial<RenderSettings>) => Loader {
  let loading: Promise<Model> | undefined;
  return (settings) => async (hashes) => {
    loading ??= loadModelFolder(folder);
    const model = await loading;
    Object.assign(hashes, await modelHashes(name, (file) => readModelFile(folder, file)));
    return { type: 'temporal', settings: { method: 'neural', model, ...settings } };
  };
}
