import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';
import { expect } from 'vitest';

const FLAGS = [
  '--enable-unsafe-webgpu',
  '--enable-features=Vulkan',
  '--use-vulkan=swiftshader',
  '--use-angle=swiftshader',
  // SwiftShader unrolls its own clearing of workgroup memory, which doubles the time to compile. Dawn's is a loop.
  '--disable-dawn-features=use_vulkan_zero_initialize_workgroup_memory_extension',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--no-first-run',
  // Optimising ONNX Runtime's WebAssembly would take a core for half a minute.
  '--js-flags=--liftoff-only',
];

/** Chromium with WebGPU in software. */
export function launchChromium() {
  return chromium.launch({ executablePath: process.env.STEADYLIGHT_CHROMIUM ?? chromiumOnPath(), args: FLAGS });
}

function chromiumOnPath() {
  const paths = process.env.PATH.split(delimiter).map((directory) => join(directory, 'chromium'));
  return paths.find(existsSync) ?? expect.fail('Install Chromium, or set STEADYLIGHT_CHROMIUM to its path.');
}
