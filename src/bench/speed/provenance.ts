import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type { ModelPreset } from '../../model/model.ts';
import { presetFileUrl } from '../../model/preset-files.ts';
import { packagePath } from '../../node/package-path.ts';
import { PEER_PACKAGES } from './options.ts';
import type { SpeedReport } from './report.ts';

const versionAt = (manifest: string): string => JSON.parse(readFileSync(manifest, 'utf8')).version;

/** Found by its folder, since few packages export their manifest. */
function installedVersion(name: string): string | null {
  const folders = createRequire(import.meta.url).resolve.paths(name) ?? [];
  const manifest = folders.map((folder) => join(folder, name, 'package.json')).find((path) => existsSync(path));
  return manifest ? versionAt(manifest) : null;
}

export function packageVersions(): SpeedReport['versions'] {
  const names = ['webgpu', ...Object.values(PEER_PACKAGES).flat()];
  return {
    steadylight: versionAt(packagePath('package.json')),
    node: process.versions.node,
    ...Object.fromEntries(names.map((name) => [name, installedVersion(name)])),
  };
}

export function modelHashes(models: readonly ModelPreset[]): SpeedReport['models'] {
  const hash = (model: ModelPreset, network: 'sampler' | 'denoiser'): string =>
    createHash('sha256')
      .update(readFileSync(presetFileUrl(model, `${network}.onnx`)))
      .digest('hex');
  return Object.fromEntries(
    models.map((model) => [model, { sampler: hash(model, 'sampler'), denoiser: hash(model, 'denoiser') }]),
  );
}
