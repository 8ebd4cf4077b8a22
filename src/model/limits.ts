// Each is at least eight times what the `large` preset needs.
import { SteadylightError } from '../error.ts';

const MIB = 2 ** 20;

export const MAX_NODES = 1024;
export const MAX_CHANNELS = 2048;
/** A tensor counts once for each node that reads it, as each layer keeps its own copy. */
export const MAX_WEIGHTS = 2 ** 24;
/** Protobuf fields and listed integers, each of which takes far more memory once read than in the file. */
export const MAX_FIELDS = 2 ** 17;

/** Why a file cannot be used, as a clause that follows the file's name. */
export class OnnxRefusal extends Error {}

export class LimitRefusal extends OnnxRefusal {}

/** Counts what a file has asked for so far, and refuses it past `limit`. */
export function allowance(limit: number, things: string): (count: number) => void {
  let total = 0;
  return (count) => {
    total += count;
    if (total > limit) throw new LimitRefusal(`has more than ${limit} ${things}, which is the limit`);
  };
}

/** `bytes` is the length of the file at `path`, or of as much as has arrived. */
export function checkFileLength(path: string, bytes: number, isCard: boolean): void {
  const limit = (isCard ? 4 : 96) * MIB;
  if (bytes <= limit) return;
  const remedy = 'Check that it belongs to a model, or use a smaller one.';
  throw new SteadylightError('limit', `${path} is larger than ${limit / MIB} MiB, which is the limit. ${remedy}`);
}
