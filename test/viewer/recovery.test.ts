import { expect, test } from 'vitest';
import { Recovery } from '../../src/viewer/recovery.ts';
import { optionsFromQuery } from '../../src/viewer/viewer-options.ts';

const wishesOf = (query = '', memoryShare = 1) => ({ options: optionsFromQuery(query), memoryShare });
const LOST = { kind: 'lost', cause: '' };

test('a lost device is replaced with the same wishes, unless it was itself a fresh replacement', () => {
  const [recovery, wishes] = [new Recovery(), wishesOf('spp=1')];
  expect(recovery.retry(LOST, wishes, 0).wishes).toBe(wishes);
  expect(recovery.retry(LOST, wishes, 60_000).wishes).toBe(wishes);
  expect(recovery.retry({ kind: 'error', cause: '' }, wishes, 61_000)).toBeUndefined();
});

test('each lack of memory halves the pixels, down to a sixteenth', () => {
  const retry = (share) => new Recovery().retry({ kind: 'memory', cause: '' }, wishesOf('', share), 0);
  expect(retry(0.5)).toMatchObject({ wishes: { memoryShare: 0.25 }, notes: [expect.stringContaining('50%')] });
  expect(retry(1 / 16)).toBeUndefined();
});

test('ONNX Runtime gives way to the built-in engine on a new device, with a note', () => {
  const { wishes, notes } = new Recovery().retry(LOST, wishesOf('backend=onnx&model=small'), 0);
  expect(wishes.options).toMatchObject({ backend: 'wgsl', model: 'small' });
  expect(notes[1]).toContain('ONNX Runtime');
});
