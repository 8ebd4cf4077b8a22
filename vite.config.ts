import { isAbsolute } from 'node:path';
import { defineConfig } from 'vite';
import { plainUrls } from './scripts/vite-plugin-plain-urls.ts';
import { wgsl } from './scripts/vite-plugin-wgsl.ts';

// The library and the command line. Each source file becomes one module at the same depth in dist/, so that paths
// relative to a module hold in both places and a bundler can drop what its application does not use.
export default defineConfig({
  plugins: [wgsl(), plainUrls()],
  publicDir: false,
  build: {
    target: 'es2026',
    minify: false,
    reportCompressedSize: false,
    lib: {
      entry: {
        index: 'src/index.ts',
        'node/index': 'src/node/index.ts',
        'three/index': 'src/three/index.ts',
        cli: 'src/cli/main.ts',
        'bench/quality/score-worker': 'src/bench/quality/score-worker.ts',
        'bench/speed/worker': 'src/bench/speed/worker.ts',
        'inference/onnx/index': 'src/inference/onnx/index.ts',
        'inference/tfjs/index': 'src/inference/tfjs/index.ts',
        'node/image-worker': 'src/node/image-worker.ts',
        'node/onnx': 'src/node/onnx.ts',
        'node/tfjs': 'src/node/tfjs.ts',
      },
      formats: ['es'],
    },
    rolldownOptions: {
      // A dependency's file that is imported with a query, such as ?raw, has to be turned into a module here.
      external: (id) => /^[@\w][^?]*$/.test(id) && !isAbsolute(id),
      output: {
        preserveModules: true,
        preserveModulesRoot: 'src',
        // A dist/node_modules would hide the real packages from Node.
        entryFileNames: ({ name }) => `${name.replace(/^.*node_modules\//, 'vendor/')}.js`,
      },
    },
  },
});
