import { createHash } from 'node:crypto';
import { SteadylightError } from '../../error.ts';
import { MODEL_PRESETS } from '../../model/model.ts';
import { loadModelFolder, readModelFile } from '../../node/model-folder.ts';
import { checkRange } from '../../options.ts';
import { MAX_SPP, type RenderSettings } from '../../pipeline/settings.ts';
import { loadOidn, OIDN_WEIGHT_FILES, type OidnNetwork, type OidnSource } from '../oidn.ts';
import { NAME, NAME_REMEDY, type Suite } from './suite.ts';

export type Source =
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
  /** In place of the suite's. */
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
const withUniform = (model: string): string[] => [model, model + UNIFORM];

type Loader = (hashes: Record<string, string>) => Promise<Source>;

/** Resolves the rows' names, and loads and checks the weights that they need. */
export async function chooseRows(suite: Suite, choice: RowChoice): Promise<ChosenRows> {
  const loaders = loadersOf(choice);
  const added = [...[...choice.models.keys()].flatMap(withUniform), ...choice.frameFolders.keys()];
  const names = choice.rows ?? [...(suite.rows ?? defaultRows(suite.spp)), ...added];
  const rows = new Map<string, Row>();
  const hashes = {};
  const leftOut = [];
  for (const given of names) {
    const [, method, sppText] = /^(.*?)(?:@([\d.]+))?$/s.exec(given) as RegExpExecArray;
    const load = loaders.get(method);
    if (!load) {
      const remedy = `Use ${[...loaders.keys()].join(', ')}; add @8 for 8 samples a pixel.`;
      throw new SteadylightError('bad-option', `There is no row "${given}". ${remedy}`);
    }
    const spp = Number(sppText ?? suite.spp);
    checkRange(`The spp of the row "${given}"`, spp, 0.25, MAX_SPP);
    if (Object.hasOwn(OIDN_NETWORKS, method) && choice.oidnFolder === undefined && !choice.rows) leftOut.push(given);
    else {
      const row = rowAt({ method, source: await load(hashes) }, spp, suite);
      rows.set(row.name, row);
    }
  }
  if (rows.size === 0) throw new SteadylightError('bad-option', 'No row is left to run. Name some with --rows.');
  return { rows: [...rows.values()], hashes, leftOut };
}

/** The further rows that show quality against spp: one curve for each renderable method but the uniform variants. */
export function sweepRows(rows: readonly Row[], sweepSpp: readonly number[], suite: Suite): Row[] {
  return rows
    .filter(({ method, spp, source }) => spp === suite.spp && source.type !== 'frames' && !method.endsWith(UNIFORM))
    .flatMap((row) => [...new Set(sweepSpp)].map((spp) => rowAt(row, spp, suite)))
    .filter(({ name }) => !rows.some((row) => row.name === name));
}

function rowAt({ method, source }: Pick<Row, 'method' | 'source'>, spp: number, suite: Suite): Row {
  return { name: spp === suite.spp ? method : `${method}@${spp}`, method, spp, source };
}

function defaultRows(spp: number): string[] {
  const doubled = MODEL_PRESETS.map((model) => `${model}${UNIFORM}@${Math.min(2 * spp, MAX_SPP)}`);
  return ['raw', 'taa', 'svgf', ...Object.keys(OIDN_NETWORKS), ...MODEL_PRESETS.flatMap(withUniform), ...doubled];
}

function loadersOf({ models, frameFolders, oidnFolder }: RowChoice): Map<string, Loader> {
  const loaders = new Map<string, Loader>();
  const add = (name: string, load: Loader): void => {
    if (!NAME.test(name)) throw new SteadylightError('bad-option', `A row is named "${name}". ${NAME_REMEDY}.`);
    if (loaders.has(name)) throw new SteadylightError('bad-option', `The row name "${name}" is taken. Give another.`);
    loaders.set(name, load);
  };
  add('raw', async () => ({ type: 'raw' }));
  for (const method of ['accumulate', 'taa', 'svgf'] as const) {
    add(method, async () => ({ type: 'temporal', settings: { method } }));
  }
  for (const [name, network] of Object.entries(OIDN_NETWORKS)) add(name, oidnLoader(name, network, oidnFolder));
  for (const [name, folder] of new Map([...MODEL_PRESETS.map((preset) => [preset, preset] as const), ...models])) {
    add(name, modelLoader(name, folder, 'adaptive'));
    add(name + UNIFORM, modelLoader(name, folder, 'uniform'));
  }
  for (const [name, folder] of frameFolders) add(name, async () => ({ type: 'frames', folder }));
  return loaders;
}

function oidnLoader(name: string, network: OidnNetwork, folder: string | undefined): Loader {
  return async (hashes) => {
    if (folder === undefined) {
      throw new SteadylightError('bad-option', `The row "${name}" needs weights. Give their folder with --oidn.`);
    }
    hashes[`oidn/${OIDN_WEIGHT_FILES[network]}`] = sha256((await loadOidn({ folder, network })).weights);
    return { type: 'oidn', oidn: { folder, network } };
  };
}

function modelLoader(name: string, folder: string, sampling: RenderSettings['sampling']): Loader {
  return async (hashes) => {
    const model = await loadModelFolder(folder);
    for (const file of ['sampler.onnx', 'denoiser.onnx'] as const) {
      hashes[`${name}/${file}`] = sha256(await readModelFile(folder, file));
    }
    return { type: 'temporal', settings: { method: 'neural', model, sampling } };
  };
}

function sha256(bytes: Uint8Array): string {
  return createHash('sha256').update(bytes).digest('hex');
}
