import type { Shader } from '../gpu/shader.ts';

/** Candidates that are still being timed. */
export const TUNING = {
  wavefront: true,
  batchSize: 3 * 2 ** 18,
  traceThreads: 2 ** 17,
  shadeThreads: 64,
  stages: false,
  pool: undefined as Shader | undefined,
  pools: 256,
  poolColumns: 2048,
  poolThreads: 256,
  listSize: 2 ** 21,
};
