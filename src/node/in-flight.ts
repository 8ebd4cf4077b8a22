import { awaitedLater } from '../promises.ts';

/**
 * Gives the result for each item in order, with up to `most` started and not yet given. However it ends, it waits for
 * all that it started. So when one stage of a chain fails, later stages still finish the items before the failure.
 */
export async function* inFlight<Item, Result>(
  items: Iterable<Item> | AsyncIterable<Item>,
  most: number,
  start: (item: Item) => Promise<Result>,
): AsyncGenerator<Result> {
  const started: Promise<Result>[] = [];
  try {
    for await (const outcome of outcomesOf(items)) {
      started.push(awaitedLater('item' in outcome ? start(outcome.item) : Promise.reject(outcome.error)));
      if (started.length === most) yield await (started.shift() as Promise<Result>);
    }
    while (started.length > 0) yield await (started.shift() as Promise<Result>);
  } finally {
    await Promise.allSettled(started);
  }
}

async function* outcomesOf<Item>(
  items: Iterable<Item> | AsyncIterable<Item>,
): AsyncGenerator<{ item: Item } | { error: unknown }> {
  try {
    for await (const item of items) yield { item };
  } catch (error) {
    yield { error };
  }
}
