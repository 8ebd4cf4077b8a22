import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

/** A path inside this package. This module lies two folders deep both in src/ and in dist/. */
export function packagePath(...parts: string[]): string {
  return resolve(fileURLToPath(import.meta.url), '../../..', ...parts);
}
