import type { Activation, FusedGraph } from './layers.ts';

export interface Placement {
  /** An index into `bufferBytes`. */
  readonly buffer: number;
  readonly offset: number;
  readonly size: number;
}

export interface MemoryPlan {
  /** Largest first. */
  readonly bufferBytes: readonly number[];
  readonly placements: ReadonlyMap<Activation, Placement>;
}

interface Lifetime {
  readonly firstStep: number;
  lastStep: number;
  /** What must lie in other buffers: WebGPU lets no dispatch bind one buffer both read-only and writable. */
  readonly rivals: Set<Activation>;
}

/** The largest `minStorageBufferOffsetAlignment` that a device may have. */
const ALIGNMENT = 256;

/**
 * Places the activations of graphs that run one after another, so that those whose lives do not overlap share memory.
 * Largest first, each takes the lowest gap that fits, or else a new buffer. So no buffer outgrows its largest tenant.
 */
export function planMemory(graphs: readonly FusedGraph[], bytesOf: (activation: Activation) => number): MemoryPlan {
  const bufferBytes: number[] = [];
  const placements = new Map<Activation, Placement>();
  const lifetimes = findLifetimes(graphs);
  // Among equals the latest goes first: it has the large outputs for rivals, and so the least choice.
  for (const [activation, life] of [...lifetimes].reverse().sort(([a], [b]) => bytesOf(b) - bytesOf(a))) {
    const size = Math.ceil(bytesOf(activation) / ALIGNMENT) * ALIGNMENT;
    const barred = [...life.rivals].map((rival) => placements.get(rival)?.buffer);
    const neighbours = [...lifetimes]
      .filter(([, other]) => other.firstStep <= life.lastStep && life.firstStep <= other.lastStep)
      .flatMap(([other]) => placements.get(other) ?? []);
    const fitting = bufferBytes
      .map((_, buffer) => ({ buffer, offset: lowestGap(neighbours, buffer, size), size }))
      .find(({ buffer, offset }) => !barred.includes(buffer) && offset + size <= bufferBytes[buffer]);
    placements.set(activation, fitting ?? { buffer: bufferBytes.push(size) - 1, offset: 0, size });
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

function findLifetimes(graphs: readonly FusedGraph[]): Map<Activation, Lifetime> {
  const steps = graphs.flatMap(({ inputs, layers, outputs }) => [
    { reads: [], writes: inputs },
    ...layers.map(({ source, addend, output, pooled }) => ({
      reads: [...source.flat(), ...(addend ? [addend] : [])].map((view) => view.activation),
      writes: pooled ? [output, pooled] : [output],
    })),
    { reads: Object.values(outputs), writes: [] },
  ]);
  const lifetimes = new Map<Activation, Lifetime>();
  for (const [step, { reads, writes }] of steps.entries()) {
    for (const activation of [...writes, ...reads]) {
      const life = lifetimes.get(activation) ?? { firstStep: step, lastStep: step, rivals: new Set() };
      lifetimes.set(activation, life);
      life.lastStep = step;
      for (const rival of writes.includes(activation) ? reads : writes) life.rivals.add(rival);
    }
  }
  return lifetimes;
}
