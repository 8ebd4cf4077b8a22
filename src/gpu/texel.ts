import { decodeHalves } from '../half.ts';

const PLAIN_FORMAT = /^(r|rg|rgba|bgra)(8|16|32)(float|uint|unorm)/;

function parse(format: GPUTextureFormat): { channels: number; bytes: number; kind: string } {
  const match = PLAIN_FORMAT.exec(format);
  if (!match) throw new Error(`Texture format ${format} is not handled.`);
  return { channels: match[1].length, bytes: Number(match[2]) / 8, kind: match[3] };
}

export function bytesPerTexel(format: GPUTextureFormat): number {
  const { channels, bytes } = parse(format);
  return channels * bytes;
}

/** Tightly packed texels as numbers, one for each channel, as a shader would load them. */
export function decodeTexels(format: GPUTextureFormat, texels: Uint8Array): Float32Array {
  const { bytes, kind } = parse(format);
  const { buffer, byteOffset } = texels;
  const length = texels.byteLength / bytes;
  if (bytes === 1) return Float32Array.from(texels, (value) => (kind === 'unorm' ? value / 255 : value));
  if (bytes === 4 && kind === 'uint') return new Float32Array(new Uint32Array(buffer, byteOffset, length));
  return bytes === 4 ? new Float32Array(buffer, byteOffset, length) : decodeHalves(texels);
}
