import { existsSync, mkdirSync, readdirSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { installFromCondaForge, run, SetupError, TOOLCHAIN, type Variables } from './shell.ts';

const PREFIX = join(TOOLCHAIN, 'vulkan');
const LOADER = 'libvulkan.so.1';
const PROBE = `
  const gpu = (await import('webgpu')).create([]);
  process.exit((await gpu.requestAdapter()) ? 0 : 1);`;

/**
 * The environment variables under which Dawn finds an adapter: none where there is a GPU, else those of a software
 * driver, which is installed first if need be. They are also saved for the command line to fall back on.
 */
export function ensureAdapter(chromiumPath: string): Variables {
  if (hasAdapter({})) return {};
  const variables = process.platform === 'linux' && (lavapipe() ?? swiftShader(chromiumPath));
  if (!variables) {
    const remedy = 'Install a GPU driver or, on Linux, put micromamba on PATH; then run:\n\n  npm test';
    throw new SetupError(`WebGPU found no adapter, and no software driver could be set up. ${remedy}`);
  }
  writeFileSync(join(TOOLCHAIN, 'software-driver.json'), JSON.stringify(variables, null, 2));
  return variables;
}

function hasAdapter(env: Variables): boolean {
  return run([process.execPath, '--input-type=module', '--eval', PROBE], { env, quiet: true });
}

// Distributions' own builds are often too old for Dawn.
function lavapipe(): Variables | undefined {
  const manifests = join(PREFIX, 'share/vulkan/icd.d');
  if (!existsSync(manifests) && !installFromCondaForge(PREFIX, ['mesa-lavapipe>=26', 'libvulkan-loader'])) {
    return undefined;
  }
  return workingDriver(join(manifests, readdirSync(manifests)[0]), join(PREFIX, 'lib', LOADER));
}

function swiftShader(chromiumPath: string): Variables | undefined {
  for (const folder of [dirname(realpathSync(chromiumPath)), '/usr/lib/chromium', '/usr/lib64/chromium-browser']) {
    const variables = workingDriver(join(folder, 'vk_swiftshader_icd.json'), join(folder, LOADER));
    if (!variables) continue;
    console.error("Using Chromium's SwiftShader, which has no f16. With micromamba on PATH, lavapipe is used instead.");
    return variables;
  }
  return undefined;
}

function workingDriver(manifest: string, loader: string): Variables | undefined {
  if (!existsSync(manifest)) return undefined;
  // The loader gets a folder to itself, so that the libraries beside it do not replace the system's.
  const loaderFolder = join(TOOLCHAIN, 'vulkan-loader');
  mkdirSync(loaderFolder, { recursive: true });
  rmSync(join(loaderFolder, LOADER), { force: true });
  symlinkSync(loader, join(loaderFolder, LOADER));
  const variables = {
    VK_ICD_FILENAMES: manifest,
    LD_LIBRARY_PATH: [loaderFolder, process.env.LD_LIBRARY_PATH].filter(Boolean).join(':'),
  };
  return hasAdapter(variables) ? variables : undefined;
}
