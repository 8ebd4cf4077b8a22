import { setImmediate } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { inFlight } from '../../src/node/in-flight.ts';

test('a chain keeps order, overlaps a bounded number of items, and finishes those before a failure', async () => {
  let [held, mostHeld] = [0, 0];
  const read = async (item) => {
    mostHeld = Math.max(mostHeld, ++held);
    for (let turns = item % 3; turns > 0; turns--) await setImmediate();
    if (item === 50) throw new Error('damaged');
    return item;
  };
  const written = [];
  const chain = async () => {
    for await (const item of inFlight(inFlight(Array(100).keys(), 2, read), 3, (each) => setImmediate(each))) {
      written.push(item);
      held--;
    }
  };
  await expect(chain()).rejects.toThrow('damaged');
  expect(written).toEqual([...Array(50).keys()]);
  expect(mostHeld).toBe(4);
});
