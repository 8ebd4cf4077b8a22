import { createHash } from 'node:crypto';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import { gzipSync } from 'node:zlib';
import { build, createServer, preview } from 'vite';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { launchChromium } from '../support/chromium.ts';
import { CANVAS, redShare, run, visit, writeModels } from './pages.ts';

const root = mkdtempSync(join(tmpdir(), 'steadylight-package-'));
const [repository, fromPack, fromGit] = ['repository', 'from-pack', 'from-git'].map((name) => join(root, name));
const LOOPBACK = { host: '127.0.0.1', port: 0 };
const QUIET = ['--prefer-offline', '--no-audit', '--no-fund'];
let packed = null;
let browser = null;
let context = null;

const NODE_SCRIPT = `
import { Renderer } from 'steadylight';
import { createNodeDevice, loadSceneFile, writeImageFile } from 'steadylight/node';
globalThis.fetch = (url) => Promise.reject(new Error('Fetched ' + url));
const [device, scene] = await Promise.all([createNodeDevice(), loadSceneFile('public/model.glb')]);
const renderer = await Renderer.create({ device, scene, size: { width: 32, height: 24 }, editable: false });
renderer.render();
await writeImageFile('script.png', await renderer.readDisplayImage());
device.destroy();`;

const PAGE_SCRIPT = `
import { loadModel, loadScene, Renderer, requestDevice } from 'steadylight';
const canvas = document.querySelector('canvas');
const [device, scene] = await Promise.all([requestDevice(), loadScene('model.glb')]);
// The networks' shaders are slow to compile, and the example tracer's page runs them.
const cheap = { method: 'accumulate', model: await loadModel('fast') };
const renderer = await Renderer.create({ device, scene, size: canvas, editable: false, ...cheap });
renderer.render({ target: canvas });`;

/** The working tree as a repository of its own, so that it can be installed with changes that are not committed. */
async function copyCheckout() {
  const files = (await run('.', 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard')).split('\0');
  for (const file of files.filter(existsSync)) cpSync(file, join(repository, file));
  const settings = ['user.name=Test', 'user.email=test@example.invalid', 'commit.gpgsign=false'];
  for (const args of [['init'], ['add', '.'], ['commit', '-m', 'Copy']])
    await run(repository, 'git', ...settings.flatMap((setting) => ['-c', setting]), ...args);
}

async function createApp(folder, dependency) {
  mkdirSync(join(folder, 'public'), { recursive: true });
  await writeModels(join(folder, 'public'), 'model.glb');
  writeFileSync(join(folder, 'package.json'), '{ "private": true, "type": "module" }');
  writeFileSync(join(folder, 'script.js'), NODE_SCRIPT);
  writeFileSync(join(folder, 'main.js'), PAGE_SCRIPT);
  writeFileSync(join(folder, 'index.html'), `${CANVAS}<script type="module" src="main.js"></script>`);
  await run(folder, 'npm', 'install', dependency, ...QUIET);
}

beforeAll(async () => {
  await copyCheckout();
  // No build, as other tests are using dist/. The install from git builds, and must give the same files.
  const report = await run('.', 'npm', 'pack', '--json', '--ignore-scripts', '--pack-destination', root);
  [packed] = JSON.parse(report);
  await createApp(fromPack, join(root, packed.filename));
  await createApp(fromGit, `git+${pathToFileURL(repository)}`);
  browser = await launchChromium();
  context = await browser.newContext();
});

afterAll(async () => {
  await browser?.close();
  rmSync(root, { recursive: true });
});

test('the package is under 15 MB, unpacked', () => {
  console.log(`Packed ${packed.size} bytes, unpacked ${packed.unpackedSize}`);
  expect(packed.unpackedSize).toBeLessThan(15e6);
});

// So the pages below, which are slow, need to run from only one each.
test('a tarball and a git URL install the same files', () => {
  const [a, b] = [fromPack, fromGit].map((app) => {
    const folder = join(app, 'node_modules', 'steadylight');
    const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
    const paths = files.map(({ parentPath, name }) => join(parentPath, name));
    return new Map(
      paths.map((path) => [relative(folder, path), createHash('sha1').update(readFileSync(path)).digest('hex')]),
    );
  });
  expect(a.size).toBe(packed.entryCount);
  expect(a).toEqual(b);
});

describe.each([
  ['a tarball', fromPack],
  ['a git URL', fromGit],
])('from %s', (_, app) => {
  test('the command renders', async () => {
    const command = join(app, 'node_modules', '.bin', 'steadylight');
    await run(app, command, ...'render public/model.glb --size 32x24 --frames 1 -o command.png'.split(' '));
    expect(await redShare(join(app, 'command.png'))).toBeGreaterThan(0.1);
  });

  test('a Node script renders, and fetches nothing', async () => {
    await run(app, process.execPath, 'script.js');
    expect(await redShare(join(app, 'script.png'))).toBeGreaterThan(0.1);
  });
});

const viteConfig = (app) => ({ root: app, configFile: false, logLevel: 'error' });

async function expectRenders(server) {
  onTestFinished(() => server.close());
  const { paths, picture } = await visit(context, server.resolvedUrls.local[0]);
  expect(await redShare(picture)).toBeGreaterThan(0.1);
  expect(paths.filter((path) => path.endsWith('.onnx'))).toHaveLength(2);
}

test("a Vite app with no configuration renders in development, and fetches one model's weights", async () => {
  await expectRenders(await (await createServer({ ...viteConfig(fromGit), server: LOOPBACK })).listen());
});

test("it renders when built too, under a path of its own, and fetches one model's weights", async () => {
  const config = { ...viteConfig(fromPack), base: '/app/' };
  await build(config);
  await expectRenders(await preview({ ...config, preview: LOOPBACK }));
});

test('the denoiser alone is at most 60 kB of gzipped code, with no scene, three.js or inference library', async () => {
  const input = join(fromPack, 'denoiser.js');
  writeFileSync(input, "import { Denoiser } from 'steadylight'; window.Denoiser = Denoiser;");
  const { output } = await build({ ...viteConfig(fromPack), build: { write: false, rolldownOptions: { input } } });
  const code = output.filter(({ fileName }) => !/\.(onnx|json)$/.test(fileName));
  const bytes = code.reduce((sum, file) => sum + gzipSync(file.code ?? file.source).length, 0);
  console.log(`The denoiser with its validation mode: ${bytes} bytes gzipped`);
  expect(bytes).toBeLessThanOrEqual(60_000);
  const modules = code.flatMap((file) => Object.entries(file.modules));
  const used = modules.filter(([, { renderedLength }]) => renderedLength > 0).map(([id]) => relative(fromPack, id));
  expect(used).toContain('node_modules/steadylight/dist/pipeline/denoiser.js');
  expect(used.filter((id) => /gltf|three|onnxruntime|tensorflow|tfjs|\/(scene|tracer|bvh)\//.test(id))).toEqual([]);
});

test('the example tracer runs in a browser', async () => {
  const folder = join(fromPack, 'own-tracer');
  cpSync('examples/own-tracer', folder, { recursive: true });
  const page = join(folder, 'index.html');
  writeFileSync(page, readFileSync(page, 'utf8').replace('width="960" height="540"', 'width="96" height="54"'));
  await build(viteConfig(folder));
  const server = await preview({ ...viteConfig(folder), preview: LOOPBACK });
  onTestFinished(() => server.close());
  const { picture } = await visit(context, server.resolvedUrls.local[0]);
  expect(await redShare(picture)).toBeGreaterThan(0.005);
});
