import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';

/** A path inside this package. This module lies two folders deep both in src/ and in dist/. */
export function packagePath(...parts: string[]): string {
  return resolve(import.meta.dirname, '../..', ...parts);
}

export function readPackageJson(): { readonly description: string; readonly version: string } {
  return JSON.parse(readFileSync(packagePath('package.json'), 'utf8'));
}
