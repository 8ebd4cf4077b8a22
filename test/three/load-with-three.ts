import { readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import sharp from 'sharp';
import { LoadingManager } from 'three';
import { MeshoptDecoder } from 'three/addons/libs/meshopt_decoder.module.js';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';

// The little of a browser that three's loaders need. An image becomes its plain pixels.
globalThis.self ??= globalThis;
globalThis.ProgressEvent ??= class extends Event {};
globalThis.createImageBitmap ??= async (blob) => {
  const image = sharp(await blob.arrayBuffer(), { ignoreIcc: true }).toColorspace('srgb');
  const { data, info } = await image.ensureAlpha().raw().toBuffer({ resolveWithObject: true });
  return { width: info.width, height: info.height, data };
};

/** Loads a glTF file with three's own loader. */
export async function loadWithThree(path) {
  const bytes = await readFile(path);
  const urls = new Map();
  const { buffers = [], images = [] } = path.endsWith('.gltf') ? JSON.parse(bytes) : {};
  for (const { uri } of [...buffers, ...images]) {
    if (!uri || uri.startsWith('data:')) continue;
    urls.set(uri, URL.createObjectURL(new Blob([await readFile(join(dirname(path), decodeURIComponent(uri)))])));
  }
  const manager = new LoadingManager().setURLModifier((url) => urls.get(url) ?? url);
  return new GLTFLoader(manager).setMeshoptDecoder(MeshoptDecoder).parseAsync(new Uint8Array(bytes).buffer, '');
}
