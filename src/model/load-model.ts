import { messageOf, SteadylightError } from '../error.ts';
import { joinBytes } from '../image/byte-source.ts';
import { withDefaults } from '../options.ts';
import { checkFileLength } from './limits.ts';
import { isModelPreset, MODEL_PRESETS, type Model, type ModelFile, parseModel } from './model.ts';
import { presetFileUrl } from './preset-files.ts';

export interface LoadModelOptions {
  readonly signal?: AbortSignal;
}

/** A loaded model, or what `loadModel` takes. */
export type ModelSource = Model | string | URL;

/** Fetches one of the package's models, or the model in a folder, whose URL may be relative to the page. */
export async function loadModel(presetOrFolderUrl: string | URL = 'fast', options?: LoadModelOptions): Promise<Model> {
  const { signal } = withDefaults<LoadModelOptions>({ signal: undefined }, options);
  const name = String(presetOrFolderUrl);
  return parseModel(name, (file) => fetchModelFile(name, file, signal));
}

export async function fetchModelFile(name: string, file: ModelFile, signal?: AbortSignal): Promise<Uint8Array> {
  const url = isModelPreset(name) ? presetFileUrl(name, file) : inFolder(name, file);
  try {
    return await readUrl(String(url), (bytes) => checkFileLength(String(url), bytes, file === 'model.json'), signal);
  } catch (cause) {
    signal?.throwIfAborted();
    if (cause instanceof SteadylightError) throw cause;
    const remedy = `Give one of ${MODEL_PRESETS.join(', ')}, or the URL of a model's folder.`;
    throw new SteadylightError('file', `Could not fetch ${url}: ${messageOf(cause)}. ${remedy}`, { cause });
  }
}

/** Loads the model, unless it is loaded or names the one that is. */
export async function resolveModel(
  source: ModelSource,
  { signal, loaded }: LoadModelOptions & { readonly loaded?: Model },
): Promise<Model> {
  if (typeof source === 'string' || source instanceof URL) {
    return loaded?.name === String(source) ? loaded : loadModel(source, { signal });
  }
  if (source.denoiser) return source;
  const remedy = `Give one of ${MODEL_PRESETS.join(', ')}, a folder's URL, or the awaited result of loadModel.`;
  throw new SteadylightError('bad-option', `model is ${source}. ${remedy}`);
}

async function readUrl(url: string, checkLength: (bytes: number) => void, signal?: AbortSignal): Promise<Uint8Array> {
  // In Node the package's models are files, which its fetch refuses. This form of import is hidden from bundlers.
  const files = url.startsWith('file:') && globalThis.process?.getBuiltinModule?.('node:fs/promises');
  if (files) {
    checkLength((await files.stat(new URL(url))).size);
    return files.readFile(new URL(url), { signal });
  }
  const response = await fetch(url, { signal });
  if (!response.ok) throw new Error(`HTTP status ${response.status}`);
  // A stated length may be absent, or that of the compressed bytes. A throw here cancels the download.
  const chunks: Uint8Array[] = [];
  let length = 0;
  const write = (chunk: Uint8Array): void => {
    length += chunk.length;
    checkLength(length);
    chunks.push(chunk);
  };
  await response.body?.pipeTo(new WritableStream({ write }));
  return joinBytes(chunks);
}

/** Keeps the query, which may be what grants access. */
function inFolder(folderUrl: string, file: ModelFile): string {
  return folderUrl.replace(/\/?(?=[?#]|$)/, `/${file}`);
}
