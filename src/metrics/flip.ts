// Andersson et al., "FLIP: A Difference Evaluator for Alternating Images", 2020. Constants are the paper's.
import type { Size } from '../image/image.ts';
import { filterColumns, filterRows, type Taps, tapsOf } from './separable-filter.ts';

type Triple = [number, number, number];
/** Linear R, G and B in [0, 1], as a display would show them. */
export type RgbPlanes = readonly Float32Array[];

const PIXELS_PER_DEGREE = 67;
const COLOR_EXPONENT = 0.7;
const KNEE_DISTANCE = 0.4;
const KNEE_ERROR = 0.95;
const FEATURE_SIGMA_PIXELS = 0.5 * 0.082 * PIXELS_PER_DEGREE;
/** Three standard deviations of the widest Gaussian below. Narrow ones are cut sooner, where nothing is left. */
const BLUR_RADIUS_PIXELS = 10;
/** Contrast sensitivity of the achromatic, red-green and blue-yellow channels, as sums of Gaussians (a, b). */
const SENSITIVITY = [
  [{ a: 1, b: 0.0047 }],
  [{ a: 1, b: 0.0053 }],
  [
    { a: 34.1, b: 0.04 },
    { a: 13.5, b: 0.025 },
  ],
];

// XYZ is divided by the white point, so that white is (1, 1, 1).
const XYZ_FROM_RGB = [0.433892, 0.376234, 0.189874, 0.212639, 0.715169, 0.072192, 0.01775, 0.109448, 0.872802];
const RGB_FROM_XYZ = [3.080399, -1.537383, -0.543016, -0.921223, 1.875968, 0.045256, 0.052874, -0.203977, 1.151103];

/** The mean LDR FLIP error: 0 for equal images, and at most 1. */
export function meanFlip(test: RgbPlanes, reference: RgbPlanes, size: Size): number {
  const [a, b] = [perceive(test, size), perceive(reference, size)];
  const [green, blue] = [huntLab([0, 1, 0]), huntLab([0, 0, 1])];
  const largest = colorDistance(green[0] - blue[0], green[1] - blue[1], green[2] - blue[2]);
  let sum = 0;
  for (let i = 0; i < a.edges.length; i++) {
    const distance =
      colorDistance(a.lab[0][i] - b.lab[0][i], a.lab[1][i] - b.lab[1][i], a.lab[2][i] - b.lab[2][i]) / largest;
    const colorError =
      distance < KNEE_DISTANCE
        ? (distance * KNEE_ERROR) / KNEE_DISTANCE
        : KNEE_ERROR + ((distance - KNEE_DISTANCE) * (1 - KNEE_ERROR)) / (1 - KNEE_DISTANCE);
    const featureChange = Math.max(Math.abs(a.edges[i] - b.edges[i]), Math.abs(a.points[i] - b.points[i]));
    sum += colorError ** (1 - Math.sqrt(featureChange * Math.SQRT1_2));
  }
  return sum / a.edges.length;
}

/** HyAB, compressed. */
function colorDistance(lightness: number, a: number, b: number): number {
  return (Math.abs(lightness) + Math.sqrt(a * a + b * b)) ** COLOR_EXPONENT;
}

/** What the eye keeps of an image: its blurred colours, and the strength of its edges and points. */
function perceive(rgb: RgbPlanes, size: Size): { lab: Float32Array[]; edges: Float32Array; points: Float32Array } {
  // YyCxCz, less the scales and offset that a normalised blur would only pass through.
  const opponent = mapPixels(rgb, (color) => {
    transform(XYZ_FROM_RGB, color);
    const x = color[0];
    color[0] = color[1];
    color[1] = x - color[0];
    color[2] = color[0] - color[2];
  });
  const blurred = opponent.map((plane, channel) => blur(plane, size, SENSITIVITY[channel]));
  const lab = mapPixels(blurred, (color) => {
    const y = color[0];
    color[0] = y + color[1];
    color[1] = y;
    color[2] = y - color[2];
    transform(RGB_FROM_XYZ, color);
    for (let c = 0; c < 3; c++) color[c] = Math.min(Math.max(color[c], 0), 1);
    huntLab(color);
  });
  return { lab, ...detectFeatures(opponent[0], size) };
}

function mapPixels(planes: RgbPlanes, convertInPlace: (color: Triple) => void): Float32Array[] {
  const mapped = planes.map((plane) => new Float32Array(plane.length));
  const color: Triple = [0.5, 0.5, 0.5];
  for (let i = 0; i < planes[0].length; i++) {
    for (let c = 0; c < 3; c++) color[c] = planes[c][i];
    convertInPlace(color);
    for (let c = 0; c < 3; c++) mapped[c][i] = color[c];
  }
  return mapped;
}

function transform(rows: readonly number[], color: Triple): void {
  const x = color[0];
  const y = color[1];
  const z = color[2];
  for (let c = 0; c < 3; c++) color[c] = rows[3 * c] * x + rows[3 * c + 1] * y + rows[3 * c + 2] * z;
}

/** Turns linear RGB, in place, into L*a*b* whose chroma fades in the dark (the Hunt effect). */
function huntLab(color: Triple): Triple {
  transform(XYZ_FROM_RGB, color);
  const y = labCurve(color[1]);
  const lightness = 116 * y - 16;
  color[1] = 0.01 * lightness * 500 * (labCurve(color[0]) - y);
  color[2] = 0.01 * lightness * 200 * (y - labCurve(color[2]));
  color[0] = lightness;
  return color;
}

function labCurve(value: number): number {
  return value > 216 / 24_389 ? Math.cbrt(value) : (841 / 108) * value + 4 / 29;
}

const sumOf = (taps: Taps): number => taps.reduce((sum, weight) => sum + weight, 0);

function blur(plane: Float32Array, size: Size, gaussians: readonly { a: number; b: number }[]): Float32Array {
  const terms = gaussians.map(({ a, b }) => {
    const sigmaPixels = (PIXELS_PER_DEGREE * Math.sqrt(b / 2)) / Math.PI;
    const radius = Math.min(BLUR_RADIUS_PIXELS, Math.floor(5 * sigmaPixels));
    const taps = tapsOf(radius, (x) => Math.exp((-x * x) / (2 * sigmaPixels ** 2)));
    return { taps, height: a * Math.sqrt(Math.PI / b) };
  });
  const volume = sumOf(terms.map(({ taps, height }) => height * sumOf(taps) ** 2));
  return terms
    .map(({ taps, height }) => {
      const scaled = taps.map((weight) => (weight * height) / volume);
      return filterColumns(filterRows(plane, size, taps), size, scaled);
    })
    .reduce((sum, term) => sum.map((value, i) => value + term[i]));
}

function detectFeatures(luminance: Float32Array, size: Size): { edges: Float32Array; points: Float32Array } {
  const gaussianTimes = (factor: (sigmas: number) => number): Taps => {
    const taps = tapsOf(Math.ceil(3 * FEATURE_SIGMA_PIXELS), (x) => {
      const sigmas = x / FEATURE_SIGMA_PIXELS;
      return factor(sigmas) * Math.exp(-0.5 * sigmas * sigmas);
    });
    // Positive weights sum to 1 and negative ones to -1.
    return taps.map((weight) => weight && weight / Math.abs(sumOf(taps.filter((other) => other * weight > 0))));
  };
  const smooth = gaussianTimes(() => 1);
  const smoothedRows = filterRows(luminance, size, smooth);
  const strength = (derivative: Taps): Float32Array => {
    const alongX = filterColumns(filterRows(luminance, size, derivative), size, smooth);
    const alongY = filterColumns(smoothedRows, size, derivative);
    for (let i = 0; i < alongX.length; i++) alongX[i] = Math.sqrt(alongX[i] ** 2 + alongY[i] ** 2);
    return alongX;
  };
  return { edges: strength(gaussianTimes((x) => -x)), points: strength(gaussianTimes((x) => x * x - 1)) };
}
