import { messageOf, SteadylightError } from '../error.ts';
import { withDefaults } from '../options.ts';
import { isModelPreset, MODEL_PRESETS, type Model, type ModelFile, parseModel } from './model.ts';
import { presetFileUrl } from './preset-files.ts';

export interface LoadModelOptions {
  readonly signal?: AbortSignal;
}

/** Fetches one of the package's models, or the model in a folder, whose URL may be relative to the page. */
export async function loadModel(presetOrFolderUrl: string | URL, options?: LoadModelOptions): Promise<Model> {
  const { signal } = withDefaults<LoadModelOptions>({ signal: undefined }, options);
  const name = String(presetOrFolderUrl);
  return parseModel(name, async (file) => {
    const url = isModelPreset(name) ? presetFileUrl(name, file) : inFolder(name, file);
    try {
      const response = await fetch(url, { signal });
      if (!response.ok) throw new Error(`HTTP status ${response.status}`);
      return new Uint8Array(await response.arrayBuffer());
    } catch (cause) {
      signal?.throwIfAborted();
      const remedy = `Give one of ${MODEL_PRESETS.join(', ')}, or the URL of a model's folder.`;
      throw new SteadylightError('file', `Could not fetch ${url}: ${messageOf(cause)}. ${remedy}`, { cause });
    }
  });
}

/** Keeps the query, which may be what grants access. */
function inFolder(folderUrl: string, file: ModelFile): string {
  return folderUrl.replace(/\/?(?=[?#]|$)/, `/${file}`);
}
