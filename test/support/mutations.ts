import { SteadylightError } from '../../src/error.ts';
import { seededRandom } from './gpu.ts';

const ODD_VALUES = [undefined, null, -1, 0, 1, 2, 7, 0.5, 1e9, 1e300, 'x', true, [], {}];

/** How many files a seeded test mutates. STEADYLIGHT_MUTATIONS gives them all a longer run. */
export function mutationCount(usual) {
  return Number(process.env.STEADYLIGHT_MUTATIONS ?? usual);
}

/** Damaged copies of bytes and of JSON values. */
export function mutator(seed) {
  const random = seededRandom(seed);
  const pick = (list) => list[Math.floor(random() * list.length)];
  const scrambled = (bytes) => bytes.map((byte) => (random() < 3 / bytes.length ? 256 * random() : byte));
  const mutated = (value) => {
    const key = typeof value === 'object' && value && random() < 0.95 ? pick(Object.keys(value)) : undefined;
    return key === undefined ? pick(ODD_VALUES) : Object.assign(structuredClone(value), { [key]: mutated(value[key]) });
  };
  return { scrambled, mutated };
}

export const jsonBytes = (value) => new TextEncoder().encode(JSON.stringify(value));

/** The distinct outcomes of `count` reads. Any error but our own, with a message of one line, gives its stack. */
export async function outcomesOf(count, read) {
  const outcomes = new Set();
  for (let i = 0; i < count; i++) {
    try {
      await read(i);
      outcomes.add('loaded');
    } catch (error) {
      outcomes.add(error instanceof SteadylightError && !error.message.includes('\n') ? 'refused' : error.stack);
    }
  }
  return [...outcomes].sort();
}
