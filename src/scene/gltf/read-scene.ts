import { messageOf, SteadylightError } from '../../error.ts';
import type { Scene } from '../scene.ts';
import { readAnimations } from './animations.ts';
import { readCameras, readLights } from './attachments.ts';
import { checkExtent } from './check-extent.ts';
import { openGltf } from './document.ts';
import { decodeImages } from './images.ts';
import { MaterialTable } from './material-table.ts';
import { readHierarchy } from './nodes.ts';
import { readObjects } from './objects.ts';
import { EXPORT_AGAIN, type GltfSource, type LoadOptions } from './source.ts';

/** Progress is reported in steps of at least this, since a file can have a hundred thousand meshes. */
const PROGRESS_STEP = 0.01;

/** Turns a glTF file into a `Scene`, on any platform. Every failure but an abort is a `SteadylightError`. */
export async function readScene(source: GltfSource, options: LoadOptions): Promise<Scene> {
  try {
    return await convert(readingOnce(source), options);
  } catch (cause) {
    options.signal?.throwIfAborted();
    if (cause instanceof SteadylightError) {
      throw new SteadylightError(cause.code, `${source.name}: ${cause.message}`, { cause: cause.cause });
    }
    const message = `${source.name}: The file is damaged (${messageOf(cause)}). ${EXPORT_AGAIN}`;
    throw new SteadylightError('bad-scene', message, { cause });
  }
}

/** Many buffers or images may name one side file. */
function readingOnce(source: GltfSource): GltfSource {
  const reads = new Map<string, ReturnType<GltfSource['readSideFile']>>();
  const readSideFile: GltfSource['readSideFile'] = (uri) => {
    const read = reads.get(uri) ?? source.readSideFile(uri);
    reads.set(uri, read);
    return read;
  };
  return { ...source, readSideFile };
}

async function convert(source: GltfSource, { scene, signal, onProgress }: LoadOptions): Promise<Scene> {
  let reported = -Infinity;
  const report = (step: string, fraction: number): void => {
    signal?.throwIfAborted();
    if (fraction < Math.min(reported + PROGRESS_STEP, 1) || reported === 1) return;
    reported = fraction;
    onProgress?.({ step, fraction });
  };

  report('Reading the file', 0);
  const file = await openGltf(source);
  const hierarchy = readHierarchy(file, scene);
  const table = new MaterialTable(file);
  const drawn = await readObjects(file, hierarchy, table, (done) => report('Reading meshes', 0.3 + 0.3 * done));
  const lights = readLights(hierarchy);
  const cameras = readCameras(file, hierarchy);
  const animations = readAnimations(file, hierarchy);
  const reportImages = (done: number): void => report('Decoding textures', 1 - 0.4 * (1 - done));
  reportImages(0);
  const images = await decodeImages(file, table.images, reportImages);
  reportImages(1);
  if (drawn.objects.length === 0) file.warnings.add('The scene has no triangles, so only the background is seen.');
  const result = {
    name: source.name.replace(/\.(glb|gltf)$/i, ''),
    nodes: hierarchy.nodes,
    ...drawn,
    materials: table.materials,
    images,
    lights,
    cameras,
    animations,
    warnings: [...file.warnings],
  };
  checkExtent(result, hierarchy);
  return result;
}
