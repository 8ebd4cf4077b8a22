import { readdirSync, readFileSync } from 'node:fs';
import { builtinModules } from 'node:module';
import { posix } from 'node:path';
import { expect, test } from 'vitest';

/** The parts of src/, lowest first. A part imports only from its own level and those below. */
const LEVELS = [
  ['error.ts', 'half.ts', 'options.ts', 'promises.ts'],
  ['image', 'gpu'],
  ['scene', 'bvh', 'model', 'metrics'],
  ['frame', 'inference'],
  ['tracer', 'sampling', 'reconstruct', 'display'],
  ['pipeline'],
  ['index.ts', 'node', 'three', 'dataset', 'bench'],
  ['cli', 'viewer'],
];
const NODE_PARTS = ['node', 'dataset', 'bench', 'cli'];
/** What the viewer's benchmark is made of. */
const PORTABLE_BENCH = /^bench\/(quick\.ts|markdown\.ts|portable\/)/;
const NODE_PACKAGES = [...builtinModules, 'sharp', 'webgpu', 'commander'];
const IMPORT = /(?:\bfrom |^import |\bimport\()'([^']+)'/gm;

const source = new URL('../src/', import.meta.url);
const partOf = (file) => file.split('/')[0];
const levelOf = (file) => LEVELS.findIndex((parts) => parts.includes(partOf(file)));
const files = readdirSync(source, { recursive: true })
  .map((file) => file.replaceAll('\\', '/'))
  .filter((file) => /(?<!\.d)\.ts$/.test(file));
const imports = files.flatMap((file) =>
  [...readFileSync(new URL(file, source), 'utf8').matchAll(IMPORT)].map(([, name]) => ({ file, name })),
);
const internal = imports
  .filter(({ name }) => name.startsWith('.') && name.endsWith('.ts'))
  .map(({ file, name }) => ({ file, target: posix.join(posix.dirname(file), name) }));

test('every source file has a level', () => {
  expect(files.filter((file) => levelOf(file) < 0)).toEqual([]);
});

test('imports never run up the levels', () => {
  expect(internal.length).toBeGreaterThan(files.length);
  expect(internal.filter(({ file, target }) => levelOf(target) > levelOf(file))).toEqual([]);
});

test('parts on one level do not import each other in a circle', () => {
  let edges = internal.map(({ file, target }) => [partOf(file), partOf(target)]).filter(([from, to]) => from !== to);
  for (const _ of LEVELS.flat()) edges = edges.filter(([, to]) => edges.some(([from]) => from === to));
  expect([...new Set(edges.map((edge) => edge.join(' > ')))]).toEqual([]);
});

test('what needs Node stays in its own folders', () => {
  const mayUseNode = (file) => NODE_PARTS.includes(partOf(file)) && !PORTABLE_BENCH.test(file);
  const isPortable = ({ file }) => !mayUseNode(file);
  const needsNode = ({ name }) => name.startsWith('node:') || NODE_PACKAGES.includes(name);
  expect(imports.filter(isPortable).filter(needsNode)).toEqual([]);
  expect(internal.filter(isPortable).filter(({ target }) => mayUseNode(target))).toEqual([]);
});

test("the library runs no copy of three but the application's", () => {
  const runsThree = (file) =>
    /^import (?!type )[^;]*'three(\/\w+)?';/m.test(readFileSync(new URL(file, source), 'utf8'));
  expect(
    files
      .filter(runsThree)
      .map(partOf)
      .filter((part) => part !== 'bench'),
  ).toEqual([]);
});
