import { expect, test } from 'vitest';
import { convergedPixels, difference, frameCount } from '../viewer-page.ts';
import { drag, freshPixels, home, page, parameters, set } from './shared-page.ts';

test('the mouse, touch and keys move the camera as the address then tells', async () => {
  const touch = await page.context().newCDPSession(page);
  const swipe = async (from, to) => {
    for (const [type, xs] of Object.entries({ touchStart: from, touchMove: to, touchEnd: [] })) {
      await touch.send('Input.dispatchTouchEvent', { type, touchPoints: xs.map((x, id) => ({ x, y: 300, id })) });
    }
  };
  const press = (key) => () => page.press('#canvas', key);
  const wheel = () => page.mouse.move(400, 300).then(() => page.mouse.wheel(0, -100));
  // The directions in which the camera and its target move along x, y and z.
  const moves = [
    ['arrow', press('ArrowLeft'), '-0- 000'],
    ['plus', press('+'), '00- 000'],
    ['minus', press('-'), '00+ 000'],
    ['shift and arrow', press('Shift+ArrowLeft'), '-00 -00'],
    ['wheel', wheel, '00- 000'],
    ['right drag', () => drag([400, 300], [400, 305], { button: 'right' }), '0+0 0+0'],
    ['middle drag', () => drag([400, 300], [400, 305], { button: 'middle' }), '0+0 0+0'],
    ['one finger', () => swipe([400], [380]), '+0- 000'],
    ['pinch', () => swipe([392, 408], [392, 440]), '-0- -00'],
    ['W', press('w'), '00- 00-'],
    ['E', press('e'), '0+0 0+0'],
    ['A', press('a'), '-00 -00'],
    ['S', press('s'), '00+ 00+'],
    ['Q', press('q'), '0-0 0-0'],
    ['D', press('d'), '+00 +00'],
    ['double click', () => page.mouse.dblclick(404, 296), '000 ++0'],
    ['drag in flight', () => drag([400, 300], [405, 300]), '000 -0+'],
    ['wheel in flight', wheel, '00- 00-'],
  ];
  const restore = await set('Stop at', '1');
  for (const [name, move, expected] of moves) {
    if (name === 'drag in flight') await page.click('#fly');
    await page.press('#canvas', 'Home');
    await Promise.all([parameters(({ lookFrom }) => !lookFrom), page.waitForSelector('[data-state=converged]')]);
    await move();
    const { lookFrom, lookAt } = await parameters(({ lookFrom }) => lookFrom);
    const signs = (point, start) =>
      point
        .split(',')
        .map((x, i) => '-0+'[1 + Math.sign(x - start[i])])
        .join('');
    expect(`${signs(lookFrom, [0, 0, 4])} ${signs(lookAt, [0, 0, 0])}`, name).toBe(expected);
  }
  await page.press('#canvas', 'f');
  expect(await page.getAttribute('#fly', 'aria-pressed')).toBe('false');
  await restore();
});

test('the turntable turns until it is stopped, with at most two frames in flight', async () => {
  await freshPixels();
  const start = await frameCount(page);
  // Saving and the like draw outside the loop, which the count does not see end.
  await page.evaluate(() => void Object.assign(window, { inFlight: 0, mostInFlight: 0 }));
  await page.click('#spin');
  await page.waitForFunction((count) => shownFrames.length > count + 6, start);
  await page.press('#canvas', 't');
  expect(difference(await convergedPixels(page), home)).toBeGreaterThan(0);
  await parameters(({ lookFrom, lookAt, spin }) => lookFrom && lookAt === '0,0,0' && !spin);
  expect(await page.evaluate(() => mostInFlight)).toBeLessThanOrEqual(2);
});

test('colour correction changes what TAA shows in motion', async () => {
  const restore = await set('Method', 'taa');
  const turned = [];
  for (const isOn of [false, true]) {
    await set('Colour correction', isOn);
    await freshPixels();
    await page.press('#canvas', 'ArrowLeft');
    turned.push(await convergedPixels(page));
  }
  expect(difference(...turned)).toBeGreaterThan(0);
  await restore();
});
