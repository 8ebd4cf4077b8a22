/** The memory of one image. Its identity is what matters. */
export interface Allocation {
  readonly bytes: number;
}

/** What one dispatch binds. */
export interface Use {
  readonly reads: readonly Allocation[];
  readonly writes: readonly Allocation[];
}

export interface Placement {
  /** An index into `bufferBytes`. */
  readonly buffer: number;
  readonly offset: number;
  readonly size: number;
}

export interface MemoryPlan {
  /** Largest first. */
  readonly bufferBytes: readonly number[];
  readonly placements: ReadonlyMap<Allocation, Placement>;
}

interface Lifetime {
  readonly firstStep: number;
  lastStep: number;
  /** What must lie in other buffers: WebGPU lets no dispatch bind one buffer both read-only and writable. */
  readonly rivals: Set<Allocation>;
}

/** The largest `minStorageBufferOffsetAlignment` that a device may have. */
const ALIGNMENT = 256;

/**
 * Places the images of dispatches that run one after another, so that those whose lives do not overlap share memory.
 * Largest first, each takes the lowest gap that fits, or else a new buffer. So no buffer outgrows its largest tenant.
 */
export function planMemory(uses: readonly Use[]): MemoryPlan {
  const bufferBytes: number[] = [];
  const placements = new Map<Allocation, Placement>();
  const lifetimes = findLifetimes(uses);
  // Among equals the latest goes first: it has the large outputs for rivals, and so the least choice.
  for (const [allocation, life] of [...lifetimes].reverse().sort(([a], [b]) => b.bytes - a.bytes)) {
    const size = Math.ceil(allocation.bytes / ALIGNMENT) * ALIGNMENT;
    const barred = [...life.rivals].map((rival) => placements.get(rival)?.buffer);
    const neighbours = [...lifetimes]
      .filter(([, other]) => other.firstStep <= life.lastStep && life.firstStep <= other.lastStep)
      .flatMap(([other]) => placements.get(other) ?? []);
    const fitting = bufferBytes
      .map((_, buffer) => ({ buffer, offset: lowestGap(neighbours, buffer, size), size }))
      .find(({ buffer, offset }) => !barred.includes(buffer) && offset + size <= bufferBytes[buffer]);
    placements.set(allocation, fitting ?? { buffer: bufferBytes.push(size) - 1, offset: 0, size });
  }
  return { bufferBytes, placements };
}

function lowestGap(neighbours: readonly Placement[], buffer: number, size: number): number {
  let offset = 0;
  for (const taken of neighbours.filter((other) => other.buffer === buffer).sort((a, b) => a.offset - b.offset)) {
    if (taken.offset >= offset + size) break;
    offset = Math.max(offset, taken.offset + taken.size);
  }
  return offset;
}

function findLifetimes(uses: readonly Use[]): Map<Allocation, Lifetime> {
  const lifetimes = new Map<Allocation, Lifetime>();
  for (const [step, { reads, writes }] of uses.entries()) {
    for (const allocation of [...writes, ...reads]) {
      const life = lifetimes.get(allocation) ?? { firstStep: step, lastStep: step, rivals: new Set() };
      lifetimes.set(allocation, life);
      life.lastStep = step;
      for (const rival of writes.includes(allocation) ? reads : writes) life.rivals.add(rival);
    }
  }
  return lifetimes;
}
