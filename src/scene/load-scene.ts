import { SteadylightError } from '../error.ts';
import { withDefaults } from '../options.ts';
import type { LoadReply, LoadRequest } from './browser/messages.ts';
import { LOAD_DEFAULTS, type LoadOptions } from './gltf/source.ts';
import type { Scene } from './scene.ts';

/** A URL, a file's content, or the files that a user dropped: one .gltf or .glb with its side files. */
export type SceneSource = string | URL | Blob | Uint8Array | readonly File[];

export interface BrowserLoadOptions extends LoadOptions {
  /** Origins besides its own, such as `https://cdn.example`, from which a file may fetch buffers and images. */
  readonly allowedOrigins?: readonly string[];
}

/** Loads a glTF file in a browser. A worker does all the work, so the page stays responsive and aborting is instant. */
export async function loadScene(source: SceneSource, options: BrowserLoadOptions = {}): Promise<Scene> {
  const defaults: BrowserLoadOptions = { ...LOAD_DEFAULTS, allowedOrigins: undefined };
  const { scene, signal, onProgress, allowedOrigins } = withDefaults(defaults, options);
  const request: LoadRequest = { origin: originOf(source), scene, allowedOrigins };
  signal?.throwIfAborted();
  const worker = new Worker(new URL('./browser/load-worker.ts', import.meta.url), { type: 'module' });
  const finished = new AbortController();
  try {
    return await new Promise<Scene>((resolve, reject) => {
      signal?.addEventListener('abort', () => reject(signal.reason), { signal: finished.signal });
      worker.onmessage = ({ data }: MessageEvent<LoadReply>): void => {
        if ('progress' in data) onProgress?.(data.progress);
        else if ('scene' in data) resolve(data.scene);
        else reject(new SteadylightError(data.code, data.message));
      };
      worker.onerror = ({ message = 'its script did not load' }): void => {
        const remedy = "Serve the library's files from the page's own origin.";
        reject(new SteadylightError('unsupported', `The scene loader's worker failed (${message}). ${remedy}`));
      };
      worker.postMessage(request);
    });
  } finally {
    finished.abort();
    worker.terminate();
  }
}

function originOf(source: SceneSource): LoadRequest['origin'] {
  if (typeof source === 'string' || source instanceof URL) {
    const base = globalThis.document?.baseURI ?? globalThis.location?.href;
    if (URL.canParse(source, base)) return new URL(source, base).href;
  } else if (source instanceof Uint8Array) {
    return originOf(new Blob([source as Uint8Array<ArrayBuffer>]));
  } else if (source instanceof Blob) {
    return { main: { path: source instanceof File ? source.name : 'scene', blob: source }, others: [] };
  } else if (Array.isArray(source)) {
    const files = source.map((file: File) => ({ path: file.webkitRelativePath || file.name, blob: file }));
    const candidates = files.length === 1 ? files : files.filter(({ path }) => /\.(glb|gltf)$/i.test(path));
    if (candidates.length === 1) return { main: candidates[0], others: files };
    const found = candidates.map(({ path }) => `"${path}"`).join(', ') || 'none';
    throw new SteadylightError('file', `Give one .glb or .gltf file with its side files. Found ${found}.`);
  }
  throw new SteadylightError('bad-option', `The scene is ${source}. Give a URL, a Blob, bytes or an array of files.`);
}
