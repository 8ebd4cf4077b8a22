import { expect, test } from 'vitest';
import { buildTree } from '../../src/bvh/build-tree.ts';
import { runInSlices } from '../../src/bvh/slices.ts';
import { NO_TRIANGLE, pairTriangles } from '../../src/bvh/triangle-pairs.ts';
import { MAX_TREE_DEPTH } from '../../src/bvh/wide-tree.ts';
import { seededRandom } from '../support/gpu.ts';
import { sphere } from '../tracer/geometry/fixtures.ts';

function build(groupSizes, boxOf) {
  const work = buildTree(groupSizes, function* (boxes) {
    for (let leaf = 0; leaf < boxes.length / 12; leaf++) boxes.set(boxOf(leaf), 6 * leaf);
    yield 1;
  });
  return runInSlices('test', work, {});
}

const countBits = (bits) => bits.toString(2).replaceAll('0', '').length;

/** The depth of each leaf that can be reached from `node`. */
function walk(tree, node = 0, depth = 1) {
  const leaves = tree.leaves.subarray(tree.firstLeaf[node], tree.firstLeaf[node] + countBits(tree.leafSlots[node]));
  const children = Array.from({ length: countBits(tree.nodeSlots[node]) }, (_, i) => tree.firstNode[node] + i);
  return [...[...leaves].map((leaf) => ({ leaf, depth })), ...children.flatMap((at) => walk(tree, at, depth + 1))];
}

const random = seededRandom(1);
const cube = (corner, size) => [...corner, ...corner.map((value) => value + size)];
const BOXES = {
  'scattered boxes, seed 1': () => cube([random(), random(), random()], 0.02),
  'one box many times': () => cube([0, 0, 0], 1),
  'points on a line': (leaf) => cube([leaf, 0, 0], 0),
  // The best tree for these is a chain.
  'boxes that grow geometrically': (leaf) => cube([0, 0, 0], 2 ** ((leaf % 200) / 2 - 45)),
  'boxes that are not finite': (leaf) => cube([leaf, [0, Number.NaN, Infinity][leaf % 3], 0], 1),
};

for (const [name, boxOf] of Object.entries(BOXES)) {
  test.each([[[0]], [[1]], [[200]], [[3000]], [[0, 1, 2, 500]], [[700, ...Array(100).fill(3)]]])(
    `a tree over ${name} holds each leaf once, within the depth that the stack allows (%#)`,
    async (groupSizes) => {
      const reached = walk(await build(groupSizes, boxOf));
      const count = groupSizes.reduce((sum, size) => sum + size);
      expect(reached.map(({ leaf }) => leaf).sort((a, b) => a - b)).toEqual([...Array(count).keys()]);
      expect(Math.max(0, ...reached.map(({ depth }) => depth))).toBeLessThanOrEqual(MAX_TREE_DEPTH);
    },
  );
}

test('pairs hold each triangle that has an area once, and share an edge', async () => {
  const { indices, positions } = sphere(16);
  const pairs = await runInSlices('test', pairTriangles(indices, positions, false), {});
  const vertex = (entry, turn) => indices[3 * (entry >>> 2) + (((entry & 3) + turn) % 3)];
  const triangles = [...pairs].filter((entry) => entry !== NO_TRIANGLE).map((entry) => entry >>> 2);
  const withArea = [...Array(indices.length / 3).keys()].filter(
    (triangle) => new Set(indices.subarray(3 * triangle, 3 * triangle + 3)).size === 3,
  );
  expect(triangles.sort((a, b) => a - b)).toEqual(withArea);
  expect(pairs.length / 2).toBeLessThan(0.6 * withArea.length);
  for (let i = 0; i < pairs.length; i += 2) {
    if (pairs[i + 1] === NO_TRIANGLE) continue;
    expect([vertex(pairs[i], 1), vertex(pairs[i], 2)]).toEqual([vertex(pairs[i + 1], 2), vertex(pairs[i + 1], 1)]);
  }
});

test('work in slices lets other tasks run, and stops when one of them aborts it', async () => {
  const controller = new AbortController();
  setTimeout(() => controller.abort(new Error('stopped')));
  const endless = (function* () {
    for (;;) yield 0.5;
  })();
  const fractions = [];
  const options = { signal: controller.signal, onProgress: ({ fraction }) => fractions.push(fraction) };
  await expect(runInSlices('test', endless, options)).rejects.toThrow('stopped');
  expect(fractions.slice(0, 2)).toEqual([0, 0.5]);
});
