import { readFile, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { messageOf, SteadylightError } from '../error.ts';
import type { ByteImage } from '../image/image.ts';
import { withDefaults } from '../options.ts';
import { readScene } from '../scene/gltf/read-scene.ts';
import { LOAD_DEFAULTS, type LoadOptions, relativePath } from '../scene/gltf/source.ts';
import type { Scene } from '../scene/scene.ts';

/** Loads a .glb or .gltf file. Side files are read from disk, relative to it; the network is never used. */
export async function loadSceneFile(path: string, options: LoadOptions = {}): Promise<Scene> {
  const checked = withDefaults(LOAD_DEFAULTS, options);
  const bytes = await readRegularFile(path).catch((cause) => {
    const message = `Cannot read "${path}" (${messageOf(cause)}). Give the path of a .glb or .gltf file.`;
    throw new SteadylightError('file', message, { cause });
  });
  const readSideFile = async (uri: string): Promise<Uint8Array<ArrayBuffer>> =>
    readRegularFile(join(dirname(path), relativePath(uri)));
  return readScene({ name: basename(path), bytes, readSideFile, decodeImage }, checked);
}

/** Reading a pipe or a device might never end. */
async function readRegularFile(path: string): Promise<Uint8Array<ArrayBuffer>> {
  if (!(await stat(path)).isFile()) throw new Error('not a regular file');
  const { buffer, byteOffset, byteLength } = await readFile(path);
  return new Uint8Array(buffer, byteOffset, byteLength);
}

async function decodeImage(bytes: Uint8Array): Promise<ByteImage> {
  const { default: sharp } = await import('sharp');
  // Browsers always apply Exif orientation, so it is applied here too. The loader has checked the size.
  const options = { ignoreIcc: true, autoOrient: true, failOn: 'error', limitInputPixels: false } as const;
  const { data, info } = await sharp(bytes, options)
    .toColourspace('srgb')
    .ensureAlpha()
    .raw()
    .toBuffer({ resolveWithObject: true });
  return { width: info.width, height: info.height, data: new Uint8Array(data.buffer, data.byteOffset, data.length) };
}
