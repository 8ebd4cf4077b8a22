import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { setFlagsFromString } from 'node:v8';
import { type Backend, ONNX_WASM_FILE, refuseMissing } from '../inference/library/backend.ts';
import { onnx as portable } from '../inference/onnx/index.ts';
import { installWebGpuGlobals } from './webgpu-globals.ts';

let prepared: Promise<void> | undefined;

/** What `steadylight/onnx` gives in Node. */
export const onnx: Backend = {
  ...portable,
  async compile(resources, bound) {
    prepared ??= prepareRuntime().catch(refuseMissing('onnx', 'onnxruntime-web'));
    await prepared;
    return withBaselineCompiler(() => portable.compile(resources, bound));
  },
};

/**
 * V8 would spend over half a minute of CPU optimising the runtime's WebAssembly, and hold up the GPU's callbacks
 * meanwhile. A module keeps the tiering that it was compiled with, so the application's own are not affected.
 */
async function withBaselineCompiler<T>(work: () => Promise<T>): Promise<T> {
  setFlagsFromString('--no-wasm-dynamic-tiering --no-wasm-tier-up');
  try {
    return await work();
  } finally {
    setFlagsFromString('--wasm-dynamic-tiering --wasm-tier-up');
  }
}

async function prepareRuntime(): Promise<void> {
  await installWebGpuGlobals();
  const { env } = await import('onnxruntime-web/all');
  // This build would fetch the file, which Node cannot.
  env.wasm.wasmBinary = await readFile(createRequire(import.meta.url).resolve(`onnxruntime-web/${ONNX_WASM_FILE}`));
}
