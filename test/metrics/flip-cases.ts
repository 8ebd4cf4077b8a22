const SIZE = { width: 61, height: 47 };
const hash = (x, y, c) => (((x * 7919 + y * 104_729 + c * 1_299_709) ** 2 % 1009) + 0.5) / 1009;
const stripes = (x, y, c) => 0.5 + 0.45 * Math.sin(0.2 * (c + 1) * x + 0.13 * y);

function image(color) {
  const data = new Uint8Array(4 * SIZE.width * SIZE.height).map((_, i) => {
    const [pixel, channel] = [i >> 2, i & 3];
    return channel === 3 ? 255 : 255 * color(pixel % SIZE.width, Math.floor(pixel / SIZE.width), channel);
  });
  return { ...SIZE, data };
}

/** sRGB pairs, and the mean error that NVIDIA's flip-evaluator 1.7 gives for them at 67 pixels a degree. */
export const FLIP_CASES = [
  ['noise', image((x, y, c) => 0.8 * stripes(x, y, c) + 0.2 * hash(x, y, c)), image(stripes), 0.335741],
  ['a shift', image((x, y, c) => stripes(x + 1, y, c)), image(stripes), 0.496235],
  ['fireflies', image((x, y) => (hash(x, y, 0) > 0.97 ? 1 : 0.1)), image(() => 0.1), 0.393437],
  ['saturated edges', image((x, _, c) => +(c === (x >> 3) % 3)), image((_, y, c) => +(c === (y >> 3) % 3)), 0.85161],
];
