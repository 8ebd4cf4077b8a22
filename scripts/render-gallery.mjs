// Renders the pictures of the viewer's gallery. Run "npm run build" before, and again after to show them.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import sharp from 'sharp';
import { BUILTIN_SCENES } from '../dist/index.js';

const folder = mkdtempSync(join(tmpdir(), 'steadylight-gallery-'));
try {
  for (const name of Object.keys(BUILTIN_SCENES)) {
    const png = join(folder, `${name}.png`);
    const options = ['--size', '320x200', '--spp', '8', '--frames', '2', '--model', 'small', '-o', png];
    execFileSync(process.execPath, ['dist/cli.js', 'render', name, ...options], { stdio: 'inherit' });
    await sharp(png).webp({ quality: 85 }).toFile(`src/viewer/gallery/${name}.webp`);
  }
} finally {
  rmSync(folder, { recursive: true });
}
