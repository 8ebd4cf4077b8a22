import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { SteadylightError } from '../error.ts';
import { writeFileAtomically } from '../node/atomic-file.ts';

const FORMAT_VERSION = '1';
const MAX_HEADER_BYTES = 65_536;

export interface ClipTensor {
  readonly dtype: 'F16' | 'F32';
  readonly shape: readonly number[];
  readonly bytes: Uint8Array;
}

export type Clip = Readonly<Record<string, ClipTensor>>;

export interface ShardMetadata {
  readonly scene: string;
  /** Each clip goes on from the one before. */
  readonly continuous?: boolean;
  /** As another renderer would give them: white noise, and one guide sample a pixel. */
  readonly outside?: boolean;
}

/** Writes clips as a safetensors file, each tensor stacked along a new first axis. */
export async function writeShard(path: string, metadata: ShardMetadata, clips: readonly Clip[]): Promise<void> {
  const texts = Object.fromEntries(Object.entries(metadata).map(([key, value]) => [key, String(value)]));
  const header: Record<string, unknown> = { __metadata__: { formatVersion: FORMAT_VERSION, ...texts } };
  const parts: Uint8Array[] = [];
  let offset = 0;
  for (const [name, { dtype, shape, bytes }] of Object.entries(clips[0])) {
    const end = offset + clips.length * bytes.length;
    header[name] = { dtype, shape: [clips.length, ...shape], data_offsets: [offset, end] };
    parts.push(...clips.map((clip) => clip[name].bytes));
    offset = end;
  }
  const json = Buffer.from(JSON.stringify(header));
  const padding = Buffer.alloc(-json.length & 7, ' ');
  const length = new Uint8Array(BigUint64Array.of(BigInt(json.length + padding.length)).buffer);
  await writeFileAtomically(path, [length, json, padding, ...parts]);
}

/** A shard's clips, their frames and their side, from its header alone. */
export async function readShardShape(path: string): Promise<{ clips: number; frames: number; side: number }> {
  try {
    const start = await buffer(createReadStream(path, { end: MAX_HEADER_BYTES }));
    const json = start.subarray(8, 8 + Number(start.readBigUInt64LE()));
    const [clips, frames, side] = JSON.parse(json.toString()).motion.shape;
    return { clips, frames, side };
  } catch (cause) {
    throw new SteadylightError('file', `The shard ${path} cannot be read. Delete it, and run again.`, { cause });
  }
}
