import { expect, test } from 'vitest';
import { optionsFromQuery, queryOf, renderSettings } from '../../src/viewer/viewer-options.ts';

test('options survive the URL, and the defaults leave it empty', () => {
  expect(queryOf(optionsFromQuery(''))).toBe('');
  const options = optionsFromQuery('?scene=a%20b/7.glb&spp=0.5&exposure=-1&ground=false&camera=Left&size=64x48');
  expect(options).toMatchObject({ scene: 'a b/7.glb', spp: 0.5, exposure: -1, ground: false, camera: 'Left' });
  expect(optionsFromQuery(queryOf(options))).toEqual(options);
});

test('resolution is dynamic by default, and a large window is traced at fewer pixels', () => {
  const settings = renderSettings(optionsFromQuery(''), { width: 4096, height: 2048 });
  expect(settings).toMatchObject({ method: 'neural', spp: 4, frameBudgetMs: 16, size: { width: 2048, height: 1024 } });
});

test.each([
  ['sceen=cornell', /Unknown option "sceen"/],
  ['size=large', /size is "large"/],
  ['size=0x9', /width is 0/],
  ['scale=0.1', /0\.1.*0\.5 to 1/],
  ['spp=', /spp is/],
  ['ground=maybe', /ground is "maybe"/],
  ['method=taa&view=alpha-t', /view is "alpha-t"/],
])('%s is refused by name', (query, message) => {
  expect(() => optionsFromQuery(query)).toThrow(message);
});
