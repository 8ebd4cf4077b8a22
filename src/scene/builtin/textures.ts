import type { ByteImage } from '../../image/image.ts';
import { srgbFromLinear } from '../../image/srgb.ts';
import type { Rgb } from '../material.ts';
import { Dice } from './dice.ts';
import { mixRgb, smoothstep, TURN } from './maths.ts';

/** A square of values from 0 to 1 that tiles. Images are made from it. */
export interface Pattern {
  readonly size: number;
  readonly values: Float32Array;
}

/** `at` gets a texel's centre in UV, and its index into any other pattern of this size. */
export function pattern(size: number, at: (u: number, v: number, index: number) => number): Pattern {
  const values = new Float32Array(size * size);
  for (let y = 0, i = 0; y < size; y++) {
    for (let x = 0; x < size; x++, i++) values[i] = at((x + 0.5) / size, (y + 0.5) / size, i);
  }
  return { size, values };
}

/** Value noise, starting from `cells` across and down and doubling them with each octave. */
export function noise(size: number, seed: number, cells: readonly [number, number] = [4, 4], octaves = 4): Pattern {
  const dice = new Dice(seed);
  const values = new Float32Array(size * size).fill(0.5);
  for (let octave = 0; octave < octaves; octave++) {
    const [columns, rows] = cells.map((count) => Math.min(size, count << octave));
    // Interpolating whole lattice rows first leaves one blend for each texel.
    const lines = Array.from({ length: rows }, () => noiseLine(dice, size, columns, 0.55 * 0.6 ** octave));
    for (let y = 0; y < size; y++) {
      const at = (y * rows) / size;
      const [above, below] = [lines[Math.floor(at)], lines[Math.floor(at + 1) % rows]];
      const t = smoothstep(0, 1, at % 1);
      for (let x = 0; x < size; x++) values[y * size + x] += above[x] + (below[x] - above[x]) * t;
    }
  }
  return { size, values };
}

function noiseLine(dice: Dice, size: number, cells: number, amplitude: number): Float32Array {
  const line = new Float32Array(size);
  const knots = Array.from({ length: cells }, () => (dice.next() - 0.5) * amplitude);
  for (let x = 0; x < size; x++) {
    const at = (x * cells) / size;
    const cell = Math.floor(at);
    line[x] = knots[cell] + (knots[(cell + 1) % cells] - knots[cell]) * smoothstep(0, 1, at - cell);
  }
  return line;
}

export function checker(size: number, cells = 2): Pattern {
  return pattern(size, (u, v) => (Math.floor(u * cells) + Math.floor(v * cells)) % 2);
}

export function dots(size: number, cells: number, radius: number): Pattern {
  const offCentre = (t: number): number => (((t * cells) % 1) - 0.5) ** 2;
  return pattern(size, (u, v) => smoothstep(radius, 0.85 * radius, Math.sqrt(offCentre(u) + offCentre(v))));
}

/** Stripes bent by noise: wood grain or marble, by how far `warp` bends them. */
export function veins(turbulence: Pattern, stripes: number, warp: number): Pattern {
  const { size, values } = turbulence;
  return pattern(size, (_, v, i) => Math.abs(Math.sin((stripes * v + warp * values[i]) * Math.PI)) ** 0.5);
}

/** Bricks, planks or tiles, each of its own shade, with joints of 0. Odd rows move by `shift` of a brick. */
export function bricks(grain: Pattern, seed: number, columns: number, rows: number, shift = 0.5): Pattern {
  const dice = new Dice(seed);
  const shades = Array.from({ length: columns * rows }, () => dice.between(0.45, 0.85));
  const joint = 1.6 / grain.size;
  return pattern(grain.size, (u, v, i) => {
    const row = Math.floor(v * rows);
    const x = (u * columns + (row % 2) * shift) % columns;
    const toEdge = Math.min((0.5 - Math.abs((x % 1) - 0.5)) / columns, (0.5 - Math.abs(v * rows - row - 0.5)) / rows);
    return smoothstep(0, joint, toEdge) * (shades[row * columns + Math.floor(x)] + 0.5 * (grain.values[i] - 0.5));
  });
}

/** The outline of a spray of pointed leaves about the middle. */
export function leafSpray(size: number, leaves: number, width: number): Pattern {
  return pattern(size, (u, v) => {
    const reach = 2 * Math.sqrt((u - 0.5) ** 2 + (v - 0.5) ** 2);
    const offAxis = Math.abs((((Math.atan2(v - 0.5, u - 0.5) / TURN + 1) * leaves) % 1) - 0.5);
    return smoothstep(-0.03, 0.03, width * (1 - reach ** 3) - offAxis);
  });
}

/** An image whose texel for each value is `bytesOf(value)`. */
function lookUp({ size, values }: Pattern, bytesOf: (value: number) => readonly number[]): ByteImage {
  const table = new Uint8ClampedArray(4 * 256);
  for (let level = 0; level < 256; level++) table.set(bytesOf(level / 255), 4 * level);
  const palette = new Uint32Array(table.buffer);
  const texels = new Uint32Array(values.length);
  for (let i = 0; i < values.length; i++) texels[i] = palette[Math.min(255, Math.max(0, values[i] * 255 + 0.5)) | 0];
  return { width: size, height: size, data: new Uint8Array(texels.buffer) };
}

function srgbByte(linear: number): number {
  return 255 * srgbFromLinear(linear);
}

/** A base colour or emissive image that runs through evenly spaced linear colours. */
export function colorImage(source: Pattern, ...colors: readonly Rgb[]): ByteImage {
  return lookUp(source, (value) => {
    const along = value * (colors.length - 1);
    const stop = Math.min(Math.floor(along), colors.length - 2);
    return [...mixRgb(colors[stop], colors[stop + 1], along - stop).map(srgbByte), 255];
  });
}

/** A white base colour image whose alpha is the pattern. */
export function maskImage(source: Pattern): ByteImage {
  return lookUp(source, (value) => [255, 255, 255, 255 * value]);
}

/** A metallic-roughness image that scales roughness from `low` to `high`. */
export function roughnessImage(source: Pattern, low: number, high: number): ByteImage {
  return lookUp(source, (value) => [255, 255 * (low + (high - low) * value), 255, 255]);
}

/** The normal map of the pattern as a height field. `depth` is the height of 1, in texels. */
export function normalImage({ size, values }: Pattern, depth: number): ByteImage {
  const data = new Uint8Array(4 * size * size);
  for (let y = 0; y < size; y++) {
    const [above, row, below] = [(y + size - 1) % size, y, (y + 1) % size].map((index) => index * size);
    for (let x = 0; x < size; x++) {
      const right = (values[row + ((x + size - 1) % size)] - values[row + ((x + 1) % size)]) * 0.5 * depth;
      const up = (values[below + x] - values[above + x]) * 0.5 * depth;
      const toByte = 127.5 / Math.sqrt(right * right + up * up + 1);
      const at = 4 * (row + x);
      data[at] = 128 + right * toByte;
      data[at + 1] = 128 + up * toByte;
      data[at + 2] = 128 + toByte;
      data[at + 3] = 255;
    }
  }
  return { width: size, height: size, data };
}
