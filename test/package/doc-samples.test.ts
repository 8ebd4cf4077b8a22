import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { build, preview } from 'vite';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { launchChromium } from '../support/chromium.ts';
import { CANVAS, openPage, redShare, run, writeModels } from './pages.ts';

// Each TypeScript block of the docs is one module, and sees the built package as a user does. One that declares the
// reader's own objects is only compiled; one that imports from Node runs there; any other runs on a page.
const samples = ['README.md', ...readdirSync('docs').map((name) => `docs/${name}`)]
  .filter((path) => path.endsWith('.md'))
  .flatMap((path) => {
    const text = readFileSync(path, 'utf8');
    return [...text.matchAll(/^```(?:ts|js|typescript|javascript)\n(.*?)^```/gms)].map(({ 1: code, index }) => ({
      name: `${basename(path, '.md')}-line-${text.slice(0, index).split('\n').length}`,
      code,
      place: /^declare /m.test(code) ? 'nowhere' : /from '(steadylight\/node|node:.*)'/.test(code) ? 'node' : 'page',
    }));
  });
const samplesIn = (place) => samples.filter((sample) => sample.place === place).map(({ name }) => name);

const root = mkdtempSync(join(tmpdir(), 'steadylight-samples-'));
const files = join(root, 'public');
const config = { root, configFile: false, logLevel: 'error', appType: 'mpa' };

beforeAll(async () => {
  mkdirSync(files);
  await writeModels(files, 'model.glb', 'room.glb');
  const whiteTexels = Buffer.from(Array(8).fill([128, 128, 128, 129]).flat());
  const header = Buffer.from('#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 4\n');
  writeFileSync(join(files, 'sky.hdr'), Buffer.concat([header, whiteTexels]));
  mkdirSync(join(root, 'node_modules'));
  symlinkSync(resolve('.'), join(root, 'node_modules', 'steadylight'));
  for (const name of ['three', '@types']) symlinkSync(resolve('node_modules', name), join(root, 'node_modules', name));
  writeFileSync(join(root, 'package.json'), '{ "type": "module" }');
  for (const { name, code } of samples) {
    const small = code.replace(/width: \d+, height: \d+/g, 'width: 32, height: 24');
    writeFileSync(join(root, `${name}.ts`), `${small}\nexport {};`);
  }
});

afterAll(() => rmSync(root, { recursive: true }));

test('every sample compiles against the published types', async () => {
  expect(samplesIn('node')).not.toEqual([]);
  expect(samplesIn('page')).not.toEqual([]);
  const compilerOptions = { target: 'es2026', module: 'nodenext', strict: true, skipLibCheck: true, types: ['node'] };
  writeFileSync(join(root, 'tsconfig.json'), JSON.stringify({ compilerOptions, include: ['*.ts'] }));
  await run(root, resolve('node_modules/.bin/tsc'), '--noEmit');
});

test.each(samplesIn('node'))('%s runs in Node', async (name) => {
  const outDir = join(root, 'node');
  await build({ ...config, ssr: { external: true }, build: { ssr: `${name}.ts`, outDir } });
  await run(files, process.execPath, join(outDir, `${name}.js`));
});

describe('on one page, each with a new canvas', () => {
  let [server, browser, opened] = [];

  beforeAll(async () => {
    const script = `
      const samples = { ${samplesIn('page').map((name) => `'${name}': () => import('./${name}.ts')`)} };
      window.runSample = (name) => {
        document.body.innerHTML = '${CANVAS}';
        Object.assign(window, { shownFrames: 0, hasRun: false });
        const finish = () => requestAnimationFrame(() => { window.hasRun = true; });
        samples[name]().then(() => requestAnimationFrame(finish), reportError);
      };`;
    writeFileSync(join(root, 'index.html'), `<script type="module">${script}</script>`);
    await build({ ...config, build: { minify: false } });
    server = await preview({ ...config, preview: { host: '127.0.0.1', port: 0 } });
    browser = await launchChromium();
    const context = await browser.newContext({ viewport: { width: 96, height: 72 } });
    opened = await openPage(context, server.resolvedUrls.local[0]);
  });

  afterAll(async () => {
    await browser?.close();
    await server?.close();
  });

  test.each(samplesIn('page'))('%s runs', async (name) => {
    await opened.page.evaluate((sample) => window.runSample(sample), name);
    const picture = await opened.pictureWhen(() => window.hasRun || window.shownFrames > 1);
    const { code } = samples.find((sample) => sample.name === name);
    if (code.includes('.glb') && code.includes('target:')) expect(await redShare(picture)).toBeGreaterThan(0.01);
  });
});
