import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { convergedPixels, difference, drop, glowingSquares, pixelAt, waitForScene } from '../viewer-page.ts';
import { colorAtCentre, freshPixels, home, page, parameters, set, site } from './shared-page.ts';

test('a scene that is slow to load shows progress over the running one, and can be cancelled', async () => {
  await drop(page, { 'never.glb': '' });
  await page.locator('#loading-step', { hasText: 'Loading the scene' }).waitFor();
  await page.click('#cancel');
  expect(difference(await freshPixels(), home)).toBe(0);
  expect(await page.isHidden('#loading')).toBe(true);
});

test('a scene that keeps failing gives way to the last one, and a lack of memory lowers the scale', async () => {
  await set('Variant', '0');
  await page.press('#canvas', 'ArrowLeft');
  const address = await parameters(({ lookFrom, variant }) => lookFrom && variant);
  await convergedPixels(page);
  await page.evaluate(() => faults.push('GPUInternalError', 'GPUInternalError', 'GPUOutOfMemoryError'));
  await drop(page, { 'faulty.glb': await glowingSquares([[0, 0, 1]]).glb() });
  await page.locator('#notice-text', { hasText: 'ran out of memory, so the image is now scaled to 71%' }).waitFor();
  expect(await colorAtCentre()).toBe('green');
  expect(await page.innerText('#statistics')).toContain('17x23');
  await page.click('#notice-close');
  expect(await page.isHidden('#notice')).toBe(true);
  expect(await parameters(() => true)).toEqual(address);
});

test('a folder is picked or dropped, with its side files in their own folders and its panorama', async () => {
  async function writeFolder(name, color, more = {}) {
    const { json, resources } = await glowingSquares([color]).gltf();
    const mesh = resources[json.buffers[0].uri];
    json.buffers[0].uri = '../data/mesh.bin';
    const files = {
      [`model/${name}.gltf`]: JSON.stringify(json),
      [`model/._${name}.gltf`]: '',
      'data/mesh.bin': mesh,
      'old/mesh.bin': '',
    };
    for (const [path, content] of Object.entries({ ...files, ...more })) {
      mkdirSync(dirname(join(site.folder, name, path)), { recursive: true });
      writeFileSync(join(site.folder, name, path), content);
    }
    return join(site.folder, name);
  }
  await page.click('#scene');
  const [chooser] = await Promise.all([page.waitForEvent('filechooser'), page.click('#open-folder')]);
  await chooser.setFiles(await writeFolder('picked', [1, 0, 0]));
  await waitForScene(page, 'picked');
  expect(await colorAtCentre()).toBe('red');
  expect(await page.innerText('#statistics'), 'a new scene has all the memory').toContain('24x32');

  const sky = Buffer.concat([Buffer.from('PF\n2 1\n-1\n'), Buffer.from(Float32Array.of(0, 0, 1, 0, 0, 1).buffer)]);
  const files = [await writeFolder('dropped', [0, 1, 0], { 'Sky.PFM': sky })];
  const browser = await page.context().newCDPSession(page);
  for (const type of ['dragEnter', 'dragOver', 'drop']) {
    await browser.send('Input.dispatchDragEvent', {
      type,
      x: 400,
      y: 300,
      data: { items: [], files, dragOperationsMask: 1 },
    });
  }
  await waitForScene(page, 'dropped');
  expect(await colorAtCentre()).toBe('green');
  expect(pixelAt(await convergedPixels(page), 1, 1)[2]).toBeGreaterThan(200);
});
