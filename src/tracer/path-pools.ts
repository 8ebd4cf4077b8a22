/** How the workgroups of trace-paths.wgsl share a batch: each holds `poolColumns` paths at a time. */
export interface PoolShape {
  readonly pools: number;
  readonly poolColumns: number;
}

/** POOL_ROWS of pool.wgsl, 16 bytes each. */
const BYTES_PER_COLUMN = 160;
/** The threads of a workgroup shade in step and so share the instruction cache, which makes large ones faster. */
const LARGE_POOLS = { threads: 640, most: 128 };
/** Within WebGPU's default limits. Either way, `most` is about as many as a large GPU runs at once. */
const SMALL_POOLS = { threads: 256, most: 256 };
/** The share of a full batch that is in the pools at a time. */
const POOLED_SHARE = 1 / 4;

export function poolKind({ limits }: GPUDevice): { readonly threads: number; readonly most: number } {
  const allowed = Math.min(limits.maxComputeInvocationsPerWorkgroup, limits.maxComputeWorkgroupSizeX);
  return allowed >= LARGE_POOLS.threads ? LARGE_POOLS : SMALL_POOLS;
}

export function poolBytes(batchSize: number): number {
  return BYTES_PER_COLUMN * POOLED_SHARE * batchSize;
}

/** `samples` are those of the largest batch. A few are spread one to a thread, as the longest path sets their time. */
export function poolShape(device: GPUDevice, batchSize: number, samples: number): PoolShape {
  const columns = POOLED_SHARE * batchSize;
  const { threads, most } = poolKind(device);
  const pools = Math.max(1, Math.min(most, Math.ceil(Math.min(samples, columns) / threads)));
  return { pools, poolColumns: Math.min(Math.floor(columns / pools), Math.ceil(samples / pools)) };
}
