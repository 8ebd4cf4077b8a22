import { once } from 'node:events';
import { truncateSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test, vi } from 'vitest';
import { loadModel } from '../../src/model/load-model.ts';
import { parseModel } from '../../src/model/model.ts';
import { loadModelFolder } from '../../src/node/model-folder.ts';
import { conv, onnxFile } from '../support/onnx.ts';
import { temporaryFolder } from '../support/temporary-folder.ts';

const sampler = (inputs, outputs, name = 'logits') =>
  onnxFile([conv('x', name, [inputs, outputs, 1])], { shape: [1, inputs, 'h', 'w'], outputs: [name] });

const FILES = {
  'model.json': Buffer.from('\uFEFF{ "formatVersion": 1, "featureVersion": 1, "steps": 7 }'),
  'sampler.onnx': sampler(16, 1),
  'denoiser.onnx': onnxFile(
    [conv('x', 'full', [24, 55, 1]), conv('x', 'half', [24, 26, 2]), conv('half', 'quarter', [26, 26, 2])],
    { shape: [1, 24, 'h', 'w'], outputs: ['full', 'half', 'quarter'] },
  ),
};

test.each([
  ['formatVersion 2, and this release reads formatVersion 1', 'model.json', '{"formatVersion":2}'],
  ['featureVersion 3, and this release reads featureVersion 1', 'model.json', '{"formatVersion":1,"featureVersion":3}'],
  ['formatVersion missing', 'model.json', 'null'],
  [/^model.json of model "mine" is not JSON.*$/, 'model.json', '<p>\n</p>'],
  ['denoiser.onnx of model "mine" is truncated or not ONNX', 'denoiser.onnx', '<!doctype html>'],
  ['an input of 12 channels at 1/1 size, and needs 16', 'sampler.onnx', sampler(12, 1)],
  ['an output "logits" of 2 channels', 'sampler.onnx', sampler(16, 2)],
  ['no output "logits"', 'sampler.onnx', sampler(16, 1, 'scores')],
])('refuses with "%s"', async (message, file, content) => {
  const files = { ...FILES, [file]: Buffer.from(content) };
  await expect(parseModel('mine', async (name) => files[name])).rejects.toThrow(message);
});

test('reads a folder, and names a file that is missing', async () => {
  const folder = temporaryFolder();
  await expect(loadModelFolder(folder)).rejects.toThrow(join(folder, 'model.json'));
  for (const [name, bytes] of Object.entries(FILES)) writeFileSync(join(folder, name), bytes);
  expect((await loadModelFolder(folder)).card.steps).toBe(7);
});

test.each([
  ['model.json', 4],
  ['denoiser.onnx', 96],
])('a %s of gigabytes is refused unread', async (name, limit) => {
  const folder = temporaryFolder();
  for (const [name, bytes] of Object.entries(FILES)) writeFileSync(join(folder, name), bytes);
  truncateSync(join(folder, name), 2 ** 31);
  await expect(loadModelFolder(folder)).rejects.toThrow(`${name} is larger than ${limit} MiB`);
  await expect(loadModel(pathToFileURL(folder))).rejects.toThrow(`${name} is larger than ${limit} MiB`);
});

test('a download without end is cancelled at the limit', async () => {
  const cancel = vi.fn();
  const body = new ReadableStream({ pull: (controller) => controller.enqueue(new Uint8Array(2 ** 20)), cancel });
  const fetch = vi.spyOn(globalThis, 'fetch').mockResolvedValue(new Response(body));
  onTestFinished(() => fetch.mockRestore());
  await expect(loadModel('mine')).rejects.toMatchObject({ code: 'limit' });
  expect(cancel).toHaveBeenCalled();
});

test('fetches a folder, names a file that is missing, and can be aborted', async () => {
  const server = createServer((request, response) => {
    const bytes = FILES[/^\/mine\/([^?]+)(\?v=1)?$/.exec(request.url)?.[1]];
    response.writeHead(bytes ? 200 : 404).end(bytes);
  });
  onTestFinished(() => server.close());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${server.address().port}`;
  for (const path of ['mine', 'mine/', 'mine?v=1']) expect((await loadModel(`${origin}/${path}`)).card.steps).toBe(7);
  await expect(loadModel(`${origin}/other`)).rejects.toThrow('/other/model.json: HTTP status 404');
  await expect(loadModel(`${origin}/mine`, { signal: AbortSignal.abort() })).rejects.toHaveProperty(
    'name',
    'AbortError',
  );
});

test("a preset fetches the package's own files, and no other preset's", async () => {
  const fetch = vi.spyOn(globalThis, 'fetch');
  onTestFinished(() => fetch.mockRestore());
  fetch.mockImplementation(async (url) => new Response(FILES[url.split('/').at(-1)]));
  // As on a page, where no file can be read.
  vi.spyOn(process, 'getBuiltinModule').mockReturnValueOnce().mockReturnValueOnce().mockReturnValueOnce();
  await loadModel('small');
  const folder = new URL('../../models/small/', import.meta.url);
  expect(fetch.mock.calls.map(([url]) => url)).toEqual(Object.keys(FILES).map((name) => folder + name));
});
