import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { SteadylightError } from '../error.ts';
import type { ClipShape } from './clip-renderer.ts';
import { readShardShape, type ShardMetadata } from './shard.ts';

const CLIPS_PER_SHARD = 4;
/** One shard in so many is of each kind. */
const CONTINUOUS_EVERY = 3;
const OUTSIDE_EVERY = 8;

export interface ShardPlan {
  readonly path: string;
  readonly first: number;
  readonly count: number;
  readonly metadata: Required<ShardMetadata>;
}

export function planShards(
  scene: string,
  sceneIndex: number,
  { output, seed, clips }: { readonly output: string; readonly seed: number; readonly clips: number },
): ShardPlan[] {
  return Array.from({ length: Math.ceil(clips / CLIPS_PER_SHARD) }, (_, index) => {
    const first = index * CLIPS_PER_SHARD;
    const path = join(output, `${scene}.${seed}.${index}.safetensors`);
    const turn = seed + sceneIndex + index;
    const metadata = { scene, continuous: turn % CONTINUOUS_EVERY === 1, outside: turn % OUTSIDE_EVERY === 2 };
    return { path, first, count: Math.min(CLIPS_PER_SHARD, clips - first), metadata };
  });
}

/** Those that an earlier run did not write, or wrote with fewer clips. */
export async function missingShards(shards: readonly ShardPlan[], { frames, side }: ClipShape): Promise<ShardPlan[]> {
  const missing: ShardPlan[] = [];
  for (const shard of shards) {
    const kept = existsSync(shard.path) ? await readShardShape(shard.path) : undefined;
    if (kept && (kept.frames !== frames || kept.side !== side)) {
      const found = `${shard.path} has ${kept.frames} frames of side ${kept.side}, and this run ${frames} of ${side}`;
      throw new SteadylightError('bad-option', `${found}. Repeat its options, or give another output folder.`);
    }
    if (!kept || kept.clips < shard.count) missing.push(shard);
  }
  return missing;
}
