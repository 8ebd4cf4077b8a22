import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vite';
import { wgsl } from './scripts/vite-plugin-wgsl.ts';
import { ONNX_WASM_FILE } from './src/inference/library/backend.ts';

const path = (relative: string): string => fileURLToPath(new URL(relative, import.meta.url));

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
    target: 'es2023',
    assetsInlineLimit: 0,
    reportCompressedSize: false,
    rolldownOptions: {
      // `steadylight view` serves ONNX Runtime's WebAssembly by its name.
      output: {
        assetFileNames: ({ names }) => `assets/[name]${names.includes(ONNX_WASM_FILE) ? '' : '-[hash]'}[extname]`,
      },
    },
    // The largest chunks are decoders and inference libraries, which load only when they are needed.
    chunkSizeWarningLimit: 1000,
  },
});
