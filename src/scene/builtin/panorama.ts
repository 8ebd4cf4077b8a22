import type { FloatImage } from '../../image/image.ts';
import type { Rgb } from '../material.ts';
import { DEGREES, smoothstep } from './maths.ts';

/** A rectangular light with soft edges, at infinity. Angles are in degrees, as for `directionAt`. */
export interface Softbox {
  readonly azimuth: number;
  readonly elevation: number;
  readonly width: number;
  readonly height: number;
  readonly radiance: Rgb;
}

/** An equirectangular image of a backdrop, which varies with the direction's y alone, and softboxes in front of it. */
export function panorama(width: number, backdrop: (y: number) => Rgb, softboxes: readonly Softbox[] = []): FloatImage {
  const height = width / 2;
  const image = { width, height, data: new Float32Array(4 * width * height) };
  for (let row = 0; row < height; row++) {
    const texel = Float32Array.of(...backdrop(Math.cos(((row + 0.5) / height) * Math.PI)), 1);
    for (let i = 0; i < 4 * width; i++) image.data[4 * width * row + i] = texel[i & 3];
  }
  for (const softbox of softboxes) addSoftbox(image, softbox);
  return image;
}

function addSoftbox({ width, height, data }: FloatImage, softbox: Softbox): void {
  const [centreLevel, centreY] = [Math.cos(softbox.elevation * DEGREES), Math.sin(softbox.elevation * DEGREES)];
  const [halfWidth, halfHeight] = [softbox.width, softbox.height].map((angle) => Math.tan((angle / 2) * DEGREES));
  // The image's centre is -z, and +x lies to the right of it.
  const turn = (column: number): number => (1 - (column + 0.5) / width) * 2 * Math.PI - softbox.azimuth * DEGREES;
  const sines = Float32Array.from({ length: width }, (_, column) => Math.sin(turn(column)));
  const cosines = Float32Array.from({ length: width }, (_, column) => Math.cos(turn(column)));
  for (let row = 0; row < height; row++) {
    const polar = ((row + 0.5) / height) * Math.PI;
    const [level, y] = [Math.sin(polar), Math.cos(polar)];
    for (let column = 0; column < width; column++) {
      const ahead = level * cosines[column] * centreLevel + y * centreY;
      const across = Math.abs(level * sines[column]) / halfWidth;
      const along = Math.abs(y * centreLevel - level * cosines[column] * centreY) / halfHeight;
      if (across >= ahead || along >= ahead) continue;
      const u = across / ahead;
      const v = along / ahead;
      const weight = smoothstep(1, 0.85, u) * smoothstep(1, 0.85, v) * (1 - 0.2 * (u * u + v * v));
      for (let c = 0; c < 3; c++) data[4 * (row * width + column) + c] += weight * softbox.radiance[c];
    }
  }
}
