import { messageOf, SteadylightError } from '../error.ts';
import { EXPORT_REMEDY, type Graph, type Shape } from './graph.ts';
import { parseGraph } from './parse-graph.ts';

export const MODEL_PRESETS = ['fast', 'small', 'large'] as const;
export type ModelPreset = (typeof MODEL_PRESETS)[number];
export type ModelFile = 'model.json' | 'sampler.onnx' | 'denoiser.onnx';

const SAMPLER_INPUT_CHANNELS = 16;
const DENOISER_INPUT_CHANNELS = 24;
const STATE_CHANNELS = 4;
/** A 5x5 kernel for this frame, one for the history, the history's weight, then the recurrent state. */
const FULL_HEAD_CHANNELS = 25 + 25 + 1 + STATE_CHANNELS;
/** A 5x5 kernel, and the weight that merges this level into the next finer one. */
const COARSE_HEAD_CHANNELS = 25 + 1;

const VERSIONS = { formatVersion: 1, featureVersion: 1 };
const SAMPLER_OUTPUTS = { logits: { channels: 1, level: 0 } };
const DENOISER_OUTPUTS = {
  full: { channels: FULL_HEAD_CHANNELS, level: 0 },
  half: { channels: COARSE_HEAD_CHANNELS, level: 1 },
  quarter: { channels: COARSE_HEAD_CHANNELS, level: 2 },
};

/** The content of model.json. Keys beyond the versions say how the model was trained. */
export interface ModelCard {
  readonly formatVersion: number;
  /** Which meaning the networks' input and output channels have. */
  readonly featureVersion: number;
  readonly [key: string]: unknown;
}

/** A sampler and a denoiser that were trained together. It holds no GPU memory. */
export interface Model {
  readonly name: string;
  readonly card: ModelCard;
  readonly sampler: Graph;
  readonly denoiser: Graph;
}

export function isModelPreset(name: string): name is ModelPreset {
  return MODEL_PRESETS.includes(name as ModelPreset);
}

/** Reads and checks the three files of a model's folder. */
export async function parseModel(name: string, readFile: (fileName: ModelFile) => Promise<Uint8Array>): Promise<Model> {
  // The card comes first, because another version explains whatever else would be wrong.
  const card = parseCard(`model.json of model "${name}"`, await readFile('model.json'));
  const readGraph = async (file: ModelFile, channels: number, outputs: Record<string, Shape>): Promise<Graph> => {
    const graph = parseGraph(`${file} of model "${name}"`, await readFile(file));
    checkInterface(graph, channels, outputs);
    return graph;
  };
  const [sampler, denoiser] = await Promise.all([
    readGraph('sampler.onnx', SAMPLER_INPUT_CHANNELS, SAMPLER_OUTPUTS),
    readGraph('denoiser.onnx', DENOISER_INPUT_CHANNELS, DENOISER_OUTPUTS),
  ]);
  return { name, card, sampler, denoiser };
}

function parseCard(name: string, bytes: Uint8Array): ModelCard {
  let card: ModelCard | null;
  try {
    card = JSON.parse(new TextDecoder().decode(bytes));
  } catch (cause) {
    const remedy = 'Check that the folder holds a model.';
    const problem = messageOf(cause).replace(/\s+/g, ' ');
    throw new SteadylightError('bad-model', `${name} is not JSON: ${problem}. ${remedy}`, { cause });
  }
  for (const [key, version] of Object.entries(VERSIONS)) {
    if (card?.[key] === version) continue;
    const versions = `${key} ${JSON.stringify(card?.[key]) ?? 'missing'}, and this release reads ${key} ${version}`;
    throw new SteadylightError('bad-model', `${name} has ${versions}. Use a model made for this release.`);
  }
  return card as ModelCard;
}

function checkInterface(graph: Graph, inputChannels: number, outputs: Record<string, Shape>): void {
  const describe = (shape: Shape): string => `${shape.channels} channels at 1/${2 ** shape.level} size`;
  const check = (what: string, found: Shape | undefined, needed: Shape): void => {
    if (found?.channels === needed.channels && found.level === needed.level) return;
    const problem = `${found ? `an ${what} of ${describe(found)}` : `no ${what}`}, and needs ${describe(needed)}`;
    throw new SteadylightError('bad-model', `${graph.name} has ${problem}. ${EXPORT_REMEDY}`);
  };
  check('input', graph.input, { channels: inputChannels, level: 0 });
  for (const [name, shape] of Object.entries(outputs)) check(`output "${name}"`, graph.outputs[name], shape);
}
