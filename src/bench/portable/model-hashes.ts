import type { ModelFile } from '../../model/model.ts';

/** The SHA-256 of a model's files of weights, by `name/file`. */
export async function modelHashes(
  name: string,
  readFile: (file: ModelFile) => Promise<Uint8Array>,
): Promise<Record<string, string>> {
  const files = ['sampler.onnx', 'denoiser.onnx'] as const;
  const entries = files.map(async (file) => [`${name}/${file}`, await sha256(await readFile(file))]);
  return Object.fromEntries(await Promise.all(entries));
}

export async function sha256(bytes: Uint8Array): Promise<string> {
  const digest = new Uint8Array(await crypto.subtle.digest('SHA-256', bytes as Uint8Array<ArrayBuffer>));
  return Array.from(digest, (byte) => byte.toString(16).padStart(2, '0')).join('');
}
