import { join } from 'node:path';
import { defineConfig, type Rolldown } from 'vite';
import { wgsl } from './scripts/vite-plugin-wgsl.ts';
import { ONNX_WASM_FILE } from './src/inference/library/backend.ts';

const path = (relative: string): string => join(import.meta.dirname, relative);

/** The npm package holds no second copy of the weights or of ONNX Runtime: `steadylight view` finds them by name. */
function assetFileNames({ names, originalFileNames }: Rolldown.PreRenderedAsset): string {
  const modelFile = /models\/\w+\/[\w.]+$/.exec(originalFileNames[0] ?? '');
  return modelFile?.[0] ?? `assets/[name]${names.includes(ONNX_WASM_FILE) ? '' : '-[hash]'}[extname]`;
}

// The viewer as a static site that works from any folder. The models come along because the loader names their files.
export default defineConfig({
  root: path('src/viewer'),
  base: './',
  publicDir: false,
  plugins: [wgsl()],
  worker: { format: 'es' },
  build: {
    outDir: path('dist/viewer'),
    emptyOutDir: true,
    target: 'es2026',
    assetsInlineLimit: 0,
    reportCompressedSize: false,
    rolldownOptions: { output: { assetFileNames } },
    // The largest chunks are decoders and inference libraries, which load only when they are needed.
    chunkSizeWarningLimit: 1000,
  },
});
