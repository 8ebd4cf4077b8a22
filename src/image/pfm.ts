import type { FloatImage } from './image.ts';
import { checkImageSize, damagedImage } from './limits.ts';

const HEADER = /^P([Ff])\s+(\d+)\s+(\d+)\s+([-+]?[\d.]+(?:[eE][-+]?\d+)?)(?:\r\n|\s)/;

/** Reads a colour or grey Portable Float Map. Of the scale, only the sign counts: it gives the byte order. */
export function decodePfm(bytes: Uint8Array, name: string): FloatImage {
  const header = HEADER.exec(String.fromCharCode(...bytes.subarray(0, 128)));
  if (!header) throw damagedImage(name, 'its header gives no size and scale');
  const [width, height, scale] = header.slice(2).map(Number);
  checkImageSize({ width, height }, name);
  const [pixelStep, channelStep] = header[1] === 'F' ? [12, 4] : [4, 0];
  const view = new DataView(bytes.buffer, bytes.byteOffset + header[0].length, bytes.length - header[0].length);
  if (view.byteLength < pixelStep * width * height) throw damagedImage(name, 'it is cut short');

  const data = new Float32Array(4 * width * height);
  const littleEndian = scale < 0;
  for (let y = height - 1, from = 0; y >= 0; y--) {
    for (let to = 4 * width * y, end = to + 4 * width; to < end; to += 4, from += pixelStep) {
      for (let c = 0; c < 3; c++) data[to + c] = view.getFloat32(from + c * channelStep, littleEndian);
      data[to + 3] = 1;
    }
  }
  return { width, height, data };
}

/** The format has no alpha, so the colours come out as if over black. */
export function encodePfm({ width, height, data }: FloatImage, scale = '-1.0'): Uint8Array {
  const header = new TextEncoder().encode(`PF\n${width} ${height}\n${scale}\n`);
  const bytes = new Uint8Array(header.length + 12 * width * height);
  bytes.set(header);
  const view = new DataView(bytes.buffer);
  for (let y = height - 1, to = header.length; y >= 0; y--) {
    for (let from = 4 * width * y, end = from + 4 * width; from < end; from += 4, to += 12) {
      for (let c = 0; c < 3; c++) view.setFloat32(to + 4 * c, data[from + c], true);
    }
  }
  return bytes;
}
