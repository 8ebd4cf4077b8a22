import { existsSync, readFileSync } from 'node:fs';
import { packagePath } from './package-path.ts';

/** The environment variables that select the software Vulkan driver which `npm test` set up here, if it did. */
export function softwareDriverVariables(): Record<string, string> | undefined {
  const path = packagePath('.toolchain', 'software-driver.json');
  return existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : undefined;
}
