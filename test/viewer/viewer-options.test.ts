import { expect, test } from 'vitest';
import { renderSettings } from '../../src/viewer/render-settings.ts';
import { optionsFromQuery, queryOf } from '../../src/viewer/viewer-options.ts';

const settingsOf = (query, method, memoryShare = 1) =>
  renderSettings({ options: optionsFromQuery(query), memoryShare }, { width: 4096, height: 2048 }, method);

test('options survive the URL, and the defaults leave it empty', () => {
  expect(queryOf(optionsFromQuery(''))).toBe('');
  const options = optionsFromQuery('?scene=a%20b/7.glb&spp=0.5&exposure=-1&ground=false&camera=Left&size=64x48');
  expect(options).toMatchObject({ scene: 'a b/7.glb', spp: 0.5, exposure: -1, ground: false, camera: 'Left' });
  expect(optionsFromQuery(queryOf(options))).toEqual(options);
});

test('resolution is dynamic by default, and a large window is traced at fewer pixels', () => {
  const settings = settingsOf('');
  expect(settings).toMatchObject({ method: 'neural', spp: 4, frameBudgetMs: 16, size: { width: 2048, height: 1024 } });
});

test('the sides of a comparison share the frame budget, and the reference is never upscaled', () => {
  expect(settingsOf('compare=accumulate', 'neural').frameBudgetMs).toBe(8);
  expect(settingsOf('compare=accumulate&scale=0.5', 'accumulate')).toMatchObject({ renderScale: 1, frameBudgetMs: 0 });
  expect(settingsOf('', 'neural', 0.25).size).toEqual({ width: 1024, height: 512 });
});

test("other sites' tracking parameters are ignored", () => {
  expect(queryOf(optionsFromQuery('?spp=1&utm_source=mail&fbclid=x'))).toBe('spp=1');
});

test.each([
  ['compare=best', /compare is "best"/],
  ['lookFrom=1,2&lookAt=0,0,0', /lookFrom is "1,2"/],
  ['lookFrom=1,2,3&lookAt=1,2,3', /two different points/],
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
