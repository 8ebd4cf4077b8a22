import { defineConfig } from 'vitest/config';
import { LongestFirst } from './scripts/longest-first.ts';
import { wgsl } from './scripts/vite-plugin-wgsl.ts';

export default defineConfig(({ mode }) => ({
  plugins: [wgsl()],
  test: {
    // Naga is built with Rust, which `npm test` should not need.
    include: [mode === 'naga' ? 'test/**/*.naga.ts' : 'test/**/*.test.ts'],
    // Most of the time goes to shader compilers that use one core each.
    maxWorkers: '100%',
    sequence: { sequencer: LongestFirst },
    // A software driver compiles and runs shaders slowly; speed is measured by benchmarks, not by these limits.
    testTimeout: 600_000,
    hookTimeout: 600_000,
  },
}));
