import { readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { readImageFile } from '../../src/node/image-file.ts';

const corpus = process.env.STEADYLIGHT_CORPUS;

/** Sizes and checksums of the display windows as OpenEXR 3.5.5 reads them. */
const EXR_FILES = [
  ['AllHalfValues.exr', 256, 256, 291139.45777781843],
  ['Beachball.singlepart.0006.exr', 2048, 1556, 10.366278671438865],
  ['BrightRings.exr', 800, 800, 2641.239387676239],
  ['ColorCodedLevels.exr', 512, 512, 78.23332850388823],
  ['DisplayWindow.t07.exr', 481, 371, 37.21523135202381],
  ['comp_dwaa_v2.exr', 587, 675, 727.717893161366],
  ['lineOrder_decreasing.exr', 237, 119, 148534.65858218528],
  ['v1.7.test.1.exr', 217, 197, 50.516937546407796],
];

/** Weighted by position, so that a flipped or shifted image differs. */
function checksum(data) {
  const sum = data.reduce((total, x, i) => total + (Number.isFinite(x) ? Math.abs(x) * ((i % 251) + 1) : 0), 0);
  return sum / data.length;
}

describe.skipIf(!corpus)('the corpus', () => {
  test.each(EXR_FILES)('%s reads as OpenEXR reads it', async (name, width, height, expected) => {
    const image = await readImageFile(`${corpus}/formats/exr/${name}`);
    expect([image.width, image.height]).toEqual([width, height]);
    // DWA's inverse cosine transform may round either way.
    expect(checksum(image.data) / expected).toBeCloseTo(1, name.includes('dwa') ? 5 : 9);
  });

  test('every panorama reads to its last row', async () => {
    const names = readdirSync(`${corpus}/env`);
    expect(names.length).toBeGreaterThan(0);
    for (const name of names) {
      const { width, height, data } = await readImageFile(`${corpus}/env/${name}`);
      expect(width).toBe(2 * height);
      expect(Math.max(...data.subarray(-4, -1)), name).toBeGreaterThan(0);
    }
  });
});
