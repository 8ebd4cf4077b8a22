import { BufferUtils, GLB_BUFFER, type GLTF, type JSONDocument } from '@gltf-transform/core';
import { messageOf, SteadylightError } from '../../error.ts';
import { badScene, type GltfSource } from './source.ts';

const GLB_MAGIC = 0x46546c67;
const GLB_HEADER_BYTES = 12;
const CHUNK_HEADER_BYTES = 8;
const JSON_CHUNK = 0x4e4f534a;
const BINARY_CHUNK = 0x004e4942;
const COPY_AGAIN = 'Download or export it again.';

/** Splits a .glb or .gltf file into its JSON and its embedded buffer. The content decides which, not the name. */
export function parseContainer(bytes: Uint8Array<ArrayBuffer>): JSONDocument {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  const isGlb = bytes.length >= GLB_HEADER_BYTES && view.getUint32(0, true) === GLB_MAGIC;
  if (!isGlb) return { json: parseJson(bytes), resources: {} };

  checkVersion(`${view.getUint32(4, true)}.0`);
  const length = view.getUint32(8, true);
  if (length > bytes.length) throw badScene(`The file is cut short: ${bytes.length} of ${length} bytes`, COPY_AGAIN);
  const chunks = new Map<number, Uint8Array<ArrayBuffer>>();
  for (let at = GLB_HEADER_BYTES; at + CHUNK_HEADER_BYTES <= length && chunks.size < 2;) {
    const start = at + CHUNK_HEADER_BYTES;
    const end = start + view.getUint32(at, true);
    if (end > bytes.length) throw badScene(`The file is cut short: ${bytes.length} of ${end} bytes`, COPY_AGAIN);
    chunks.set(view.getUint32(at + 4, true), bytes.subarray(start, end));
    at = end;
  }
  const binary = chunks.get(BINARY_CHUNK);
  return {
    json: parseJson(chunks.get(JSON_CHUNK) ?? new Uint8Array()),
    resources: binary ? { [GLB_BUFFER]: binary } : {},
  };
}

export async function readUri(source: GltfSource, uri: string): Promise<Uint8Array<ArrayBuffer>> {
  const isEmbedded = uri.startsWith('data:');
  try {
    return isEmbedded ? BufferUtils.createBufferFromDataURI(uri) : await source.readSideFile(uri);
  } catch (cause) {
    if (isEmbedded) throw badScene(`A data URI is damaged (${messageOf(cause)})`);
    if (cause instanceof SteadylightError) throw cause;
    const remedy = 'Keep side files with the glTF file, or export one .glb.';
    throw new SteadylightError('file', `Cannot read "${uri}" (${messageOf(cause)}). ${remedy}`, { cause });
  }
}

function parseJson(bytes: Uint8Array): GLTF.IGLTF {
  const remedy = 'Give a complete .glb or .gltf file.';
  let json: GLTF.IGLTF | null;
  try {
    // TextDecoder drops a byte order mark. Some exporters pad the JSON with zeros rather than spaces.
    json = JSON.parse(new TextDecoder().decode(bytes.subarray(0, bytes.findLastIndex((byte) => byte !== 0) + 1)));
  } catch (cause) {
    if (['255,254', '254,255'].includes(bytes.subarray(0, 2).join())) {
      throw badScene('The file is UTF-16 text', 'Save it as UTF-8, as glTF requires.');
    }
    if (/^\s*(?!glT)[^\s{]/.test(new TextDecoder().decode(bytes.subarray(0, 64)))) {
      throw badScene('This is not a glTF file', 'Export the model as .glb or .gltf, or unpack it if it is an archive.');
    }
    // The parser's own words find the place in a file that was edited by hand.
    const detail = messageOf(cause).replace(/[^ -~]+/g, ' ');
    throw badScene(`This is not a glTF file, or it is cut short or mistyped (${detail})`, remedy, cause);
  }
  if (json?.asset?.version === undefined) throw badScene('This is JSON but not glTF: it has no asset.version', remedy);
  checkVersion(String(json.asset.minVersion ?? json.asset.version).replace(/^2$/, '2.0'), !json.asset.minVersion);
  json.asset.version = '2.0';
  return json;
}

/** Later minor versions are readable unless the file says that it needs them. */
function checkVersion(version: string, allowsOlderReaders = false): void {
  if (version === '2.0' || (allowsOlderReaders && version.startsWith('2.'))) return;
  throw new SteadylightError('unsupported', `The file is glTF ${version}. Convert it to glTF 2.0.`);
}
