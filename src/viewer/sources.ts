import { SteadylightError } from '../error.ts';
import type { FloatImage } from '../image/image.ts';
import { loadModel } from '../model/load-model.ts';
import type { Model } from '../model/model.ts';
import { BUILTIN_SCENES } from '../scene/builtin/index.ts';
import { loadScene } from '../scene/load-scene.ts';
import type { Scene, TaskOptions } from '../scene/scene.ts';

export interface Panorama {
  readonly name: string;
  readonly radiance: FloatImage;
}

const models = new Map<string, Model>();

/** A link to the viewer must not be able to make it fetch from another site. */
export function checkOwnOrigin(option: string, url: string): void {
  if (URL.canParse(url, location.href) && new URL(url, location.href).origin === location.origin) return;
  throw new SteadylightError('bad-option', `${option} is "${url}". Give a name, or a path on this page's own site.`);
}

/** A built-in scene, a glTF file at an address, or one that the user opened. */
export async function fetchScene(source: string | readonly File[], task: TaskOptions): Promise<Scene> {
  if (typeof source !== 'string') return loadScene(source, task);
  if (Object.hasOwn(BUILTIN_SCENES, source)) return BUILTIN_SCENES[source]();
  if (!/[./]/.test(source)) {
    const remedy = `Use one of ${Object.keys(BUILTIN_SCENES).join(', ')}, or the path of a .glb or .gltf file.`;
    throw new SteadylightError('bad-option', `There is no scene "${source}". ${remedy}`);
  }
  checkOwnOrigin('scene', source);
  return loadScene(source, task);
}

/** Gives the same object for the same name, which is how the renderer knows that its networks can stay. */
export async function fetchModel(name: string): Promise<Model> {
  checkOwnOrigin('model', name);
  const model = models.get(name) ?? (await loadModel(name));
  models.set(name, model);
  return model;
}

/** Tells a panorama from a scene's files. A folder may hold either or both, and files that belong to neither. */
export function sortFiles(files: readonly File[]): { panorama?: File; scene?: readonly File[] } {
  // Archives made on macOS hold a hidden twin of every file.
  const visible = files.filter(({ name }) => files.length === 1 || !name.startsWith('.'));
  const panorama = visible.find(({ name }) => /\.(hdr|exr|pfm)$/i.test(name));
  if (visible.length === 1 && /\.(jpe?g|png|webp|avif|tiff?)$/i.test(visible[0].name)) {
    const remedy = 'Give an .hdr, .exr or .pfm panorama, or a .glb or .gltf model.';
    throw new SteadylightError(
      'bad-image',
      `${visible[0].name} is an ordinary picture, which cannot light a scene. ${remedy}`,
    );
  }
  const hasScene = !panorama || visible.some(({ name }) => /\.(glb|gltf)$/i.test(name));
  return { panorama, scene: hasScene ? visible : undefined };
}

/** A large EXR takes seconds to decode, so a worker does it. */
export async function readPanorama(file: File, signal: AbortSignal): Promise<Panorama> {
  const worker = new Worker(new URL('./panorama-worker.ts', import.meta.url), { type: 'module' });
  try {
    const radiance = await new Promise<FloatImage>((resolve, reject) => {
      const refuse = (message: string): void => reject(new SteadylightError('bad-image', message));
      signal.addEventListener('abort', () => reject(signal.reason));
      worker.onmessage = ({ data }): void => (typeof data === 'string' ? refuse(data) : resolve(data));
      worker.onerror = (): void => refuse(`The decoder for ${file.name} did not load. Reload the page.`);
      worker.postMessage(file);
    });
    return { name: file.name, radiance };
  } finally {
    worker.terminate();
  }
}
