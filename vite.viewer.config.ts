import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vite';
import { wgsl } from './scripts/vite-plugin-wgsl.ts';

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
    // The largest chunks are decoders, which load only for a file that needs them.
    chunkSizeWarningLimit: 1000,
  },
});
