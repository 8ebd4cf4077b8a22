import { describe, expect, test } from 'vitest';
import { decodeImage } from '../../src/image/decode.ts';
import { assembleExr, newAttributes } from '../../src/image/exr/assemble.ts';
import { encodeExr } from '../../src/image/exr-writer.ts';
import { encodePfm } from '../../src/image/pfm.ts';

const file = (header, ...bytes) => new Uint8Array([...Buffer.from(header, 'latin1'), ...bytes.flat(2)]);
const hdr = (resolution, ...bytes) => file(`#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n${resolution}\n`, ...bytes);
const reds = ({ data }) => [...data].filter((_, i) => i % 4 === 0);
const signed = { width: 3, height: 2, data: Float32Array.from({ length: 24 }, (_, i) => (-1.7) ** (3 * i - 20)) };

/** The same file with the four integers of a window attribute replaced. */
function withWindow(exr, attribute, box) {
  const bytes = Buffer.from(exr);
  const at = bytes.indexOf(`${attribute}\0box2i\0`) + attribute.length + 11;
  bytes.set(new Uint8Array(Int32Array.from(box).buffer), at);
  return bytes;
}

describe('Radiance', () => {
  const row = [...Array(5).fill([128, 64, 0, 129]), [200, 64, 0, 129], [201, 64, 0, 129], [202, 64, 0, 130]];
  const planar = [2, 2, 0, 8, [133, 128, 3, 200, 201, 202], [136, 64], [136, 0], [135, 129, 1, 130]];
  const repeated = [row[0], [1, 1, 1, 4], ...row.slice(5)];

  test.each([
    ['flat', row],
    ['run-length', planar],
    ['old run-length', repeated],
  ])('%s rows', async (_, bytes) => {
    const image = await decodeImage(hdr('-Y 1 +X 8', ...bytes), 'a.hdr');
    expect([...image.data.subarray(0, 4)]).toEqual([1, 0.5, 0, 1]);
    expect(reds(image)).toEqual([1, 1, 1, 1, 1, 200 / 128, 201 / 128, 202 / 64]);
  });

  test('the resolution line sets the order of rows and columns', async () => {
    const pixels = [4, 5, 6, 7].map((red) => [red, 0, 0, 136]);
    expect(reds(await decodeImage(hdr('-Y 2 +X 2', ...pixels), 'a'))).toEqual([4, 5, 6, 7]);
    expect(reds(await decodeImage(hdr('+Y 2 +X 2', ...pixels), 'a'))).toEqual([6, 7, 4, 5]);
    expect(reds(await decodeImage(hdr('-Y 2 -X 2', ...pixels), 'a'))).toEqual([5, 4, 7, 6]);
  });

  test('a run past the end of its row is refused', async () => {
    await expect(decodeImage(hdr('-Y 1 +X 8', 2, 2, 0, 8, 255, 1), 'a.hdr')).rejects.toThrow(/a.hdr is damaged: row 0/);
  });
});

describe('PFM', () => {
  test('keeps signed colours and drops alpha', async () => {
    const { data } = await decodeImage(encodePfm(signed), 'a.pfm');
    expect(data).toEqual(signed.data.map((value, i) => (i % 4 === 3 ? 1 : value)));
  });

  test('reads grey big-endian files, bottom row first', async () => {
    const { data } = await decodeImage(file('Pf\n1 2\n1.0\n', [0x3f, 0x80, 0, 0], [0x40, 0, 0, 0]), 'a.pfm');
    expect([...data]).toEqual([2, 2, 2, 1, 1, 1, 1, 1]);
  });
});

describe('OpenEXR', () => {
  test('keeps signed values and alpha exactly', async () => {
    expect(await decodeImage(encodeExr(signed), 'a.exr')).toEqual(signed);
  });

  test('crops and pads the stored pixels to the display window', async () => {
    const image = await decodeImage(withWindow(encodeExr(signed), 'displayWindow', [1, -1, 3, 0]), 'a.exr');
    expect(reds(image)).toEqual([0, 0, 0, signed.data[4], signed.data[8], 0]);
  });

  test('names the channels of a file without colour, and refuses what it would misread', async () => {
    const bytes = Buffer.from(encodeExr(signed));
    const red = bytes.indexOf('R\0\x02');
    await expect(decodeImage(bytes.with(red, 90), 'a.exr')).rejects.toThrow('a.exr has the channels A, B, G, Z');
    await expect(decodeImage(bytes.with(red + 10, 2), 'a.exr')).rejects.toThrow('subsampled');
    const compression = bytes.lastIndexOf('compression\0') + 16;
    await expect(decodeImage(bytes.with(compression, 10), 'a.exr')).rejects.toThrow('newer compression');
  });
});

test.each([
  ['hdr', hdr('-Y 2 +X 2', Array(16).fill(128))],
  ['pfm', encodePfm(signed)],
  ['exr', encodeExr(signed)],
])('every truncation of a %s file is refused by name', async (_, bytes) => {
  for (let length = 0; length < bytes.length; length++) {
    const error = await decodeImage(bytes.subarray(0, length), 'cut').catch((thrown) => thrown);
    expect(error, `${length} bytes`).toMatchObject({ code: 'bad-image', message: expect.stringMatching(/^cut is /) });
  }
});

test.each([
  ['in one part', 16_384, 8192, 'float'],
  ['in one row of blocks', 32_768, 256, 'half'],
])('an EXR with too many bytes %s is refused from its header', async (where, width, height, type) => {
  const channels = [...'BGR', ...Array(60).keys()].map((name) => ({ name: String(name), type }));
  const attributes = new Map(newAttributes(channels, { x: 0, y: 0, width, height }));
  attributes.set('compression', { type: 'compression', value: Uint8Array.of(9) });
  const bytes = Buffer.concat(assembleExr([{ attributes, channels, chunks: [] }], false));
  await expect(decodeImage(bytes, 'huge')).rejects.toMatchObject({
    code: 'limit',
    message: expect.stringContaining(where),
  });
});

test.each([
  ['hdr', hdr('-Y 30000 +X 30000')],
  ['pfm', file('PF\n40000 1\n-1\n')],
  ['exr', withWindow(encodeExr(signed), 'dataWindow', [0, 0, 99_999, 99_999])],
])('a huge %s file is refused from its header', async (_, bytes) => {
  await expect(decodeImage(bytes, 'huge')).rejects.toMatchObject({ code: 'limit' });
});
