import { messageOf, SteadylightError } from '../error.ts';
import { type ExrHeader, readExrHeader } from './exr-header.ts';
import type { FloatImage } from './image.ts';
import { checkImageSize, damagedImage } from './limits.ts';

const THREE_FLOAT_TYPE = 1015;
const DWAA = 8;
const DWAB = 9;

/** Reads the display window of the first part's R, G, B and A, or Y. Where no pixel is stored, it is clear. */
export async function decodeExr(bytes: Uint8Array, name: string): Promise<FloatImage> {
  const { EXRLoader } = await import('three/addons/loaders/EXRLoader.js');
  try {
    const header = readExrHeader(bytes);
    checkImageSize(header.dataWindow, name);
    checkImageSize(header.displayWindow, name);
    checkLayout(header, name);
    const { data } = new EXRLoader().setDataType(THREE_FLOAT_TYPE).parse(new Uint8Array(bytes).buffer);
    return frameInDisplayWindow(data as Float32Array, header);
  } catch (error) {
    if (error instanceof SteadylightError) throw error;
    throw damagedImage(name, messageOf(error).replace(/^THREE\.EXRLoader: |\.$/g, ''), error);
  }
}

/** The decoder would misread these layouts rather than refuse them. */
function checkLayout({ channels, compression, tiled }: ExrHeader, name: string): void {
  if (compression > DWAB) throw unsupported(name, 'a newer compression (JPEG 2000 or Zstandard)');
  if (compression >= DWAA && tiled) throw unsupported(name, 'tiles with DWA compression');
  const names = channels.map((channel) => channel.name);
  if (!['R', 'G', 'B'].every((wanted) => names.includes(wanted)) && !names.includes('Y')) {
    const found = `${name} has the channels ${names.join(', ')}`;
    throw new SteadylightError('bad-image', `${found}. Save the wanted layer as plain R, G and B.`);
  }
  if (channels.some(({ type, subsampled }) => type === 'uint' || subsampled)) {
    throw unsupported(name, 'integer or subsampled channels');
  }
  const colorTypes = channels.filter((channel) => /^[RGBAY]$/.test(channel.name)).map(({ type }) => type);
  if (new Set(colorTypes).size > 1) throw unsupported(name, 'a mix of half and float colour channels');
}

function unsupported(name: string, what: string): SteadylightError {
  const remedy = 'Save it as half or float RGB(A) with ZIP or PIZ compression.';
  return new SteadylightError('unsupported', `${name} uses ${what}, which Steadylight cannot read. ${remedy}`);
}

function frameInDisplayWindow(bottomUp: Float32Array, { dataWindow: from, displayWindow: to }: ExrHeader): FloatImage {
  const data = new Float32Array(4 * to.width * to.height);
  const left = Math.max(from.x, to.x);
  const columns = Math.min(from.x + from.width, to.x + to.width) - left;
  const bottom = Math.min(from.y + from.height, to.y + to.height);
  for (let y = Math.max(from.y, to.y); y < bottom && columns > 0; y++) {
    const start = 4 * ((from.y + from.height - 1 - y) * from.width + left - from.x);
    data.set(bottomUp.subarray(start, start + 4 * columns), 4 * ((y - to.y) * to.width + left - to.x));
  }
  return { width: to.width, height: to.height, data };
}
