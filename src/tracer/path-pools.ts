/** How the workgroups of trace-paths.wgsl share a batch: each holds `poolColumns` paths at a time. */
export interface PoolShape {
  readonly pools: number;
  readonly poolColumns: number;
}

/** POOL_ROWS of pool.wgsl, 16 bytes each. */
const BYTES_PER_COLUMN = 160;
/** As many as a large GPU runs at once. More would only make each pool smaller. */
const MAX_THREADS = 132 * 512;
/** The share of a full batch that is in the pools at a time. */
const POOLED_SHARE = 1 / 4;

/** The threads of a workgroup shade in step and so share the instruction cache, which makes large ones faster. */
export function poolThreads({ limits }: GPUDevice): number {
  return Math.min(limits.maxComputeInvocationsPerWorkgroup, limits.maxComputeWorkgroupSizeX) >= 512 ? 512 : 256;
}

export function poolBytes(batchSize: number): number {
  return BYTES_PER_COLUMN * POOLED_SHARE * batchSize;
}

/** `samples` are those of the largest batch. A few are spread one to a thread, as the longest path sets their time. */
export function poolShape(device: GPUDevice, batchSize: number, samples: number): PoolShape {
  const columns = POOLED_SHARE * batchSize;
  const pools = Math.max(1, Math.ceil(Math.min(samples, columns, MAX_THREADS) / poolThreads(device)));
  return { pools, poolColumns: Math.min(Math.floor(columns / pools), Math.ceil(samples / pools)) };
}
