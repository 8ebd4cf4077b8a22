import { expect, test } from 'vitest';
import correction from '../../shaders/reconstruct/taa/correction.wgsl';
import octahedral from '../../shaders/reconstruct/taa/octahedral.wgsl';
import rejection from '../../shaders/reconstruct/taa/rejection.wgsl';
import ycocg from '../../shaders/reconstruct/taa/ycocg.wgsl';
import { haltonJitter } from '../../src/reconstruct/taa/jitter.ts';
import { evaluateWgsl, gpuTest } from '../support/gpu.ts';

const near = (values) => values.map((value) => expect.closeTo(value, 5));

gpuTest('a surface expected at 5 m rejects one stored at 2 m, and accepts one within 0.1 m', async ({ resources }) => {
  const body = 'return vec4f(f32(depthMatches(array(2.0, 4.89, 4.91, 5.09, 5.11)[i], 5.0, 5.0, 0.1 / 5.0)));';
  const results = await evaluateWgsl(resources, [rejection], body, { count: 5 });
  expect([...results.filter((_, i) => i % 4 === 0)]).toEqual([0, 0, 1, 1, 0]);
});

for (const correct of ['clipToBox', 'clampToBox']) {
  gpuTest(`${correct}: history 1.2 in [0.2, 0.8] with a tenth of 0.4 gives 0.76`, async ({ resources }) => {
    const body = `
      let box = ColorBox(vec4f(0.2, 0, 0, 1), vec4f(0.8, 0, 0, 1));
      return blendToneMapped(${correct}(vec4f(1.2, 0, 0, 1), box), vec4f(0.4, 0, 0, 1), 0.1, 0.0);`;
    expect([...(await evaluateWgsl(resources, [correction], body))]).toEqual(near([0.76, 0, 0, 1]));
  });

  gpuTest(`${correct}: a box of no width gives its one colour`, async ({ resources }) => {
    const body = `let c = vec4f(f32(i)); return ${correct}(vec4f(3, -1, 2, 0.5), ColorBox(c, c));`;
    expect([...(await evaluateWgsl(resources, [correction], body, { count: 2 }))]).toEqual([0, 0, 0, 0, 1, 1, 1, 1]);
  });
}

gpuTest('clipping heads for the centre, where clamping stops at the corner', async ({ resources }) => {
  const body = `
    let box = ColorBox(vec4f(0, -1, -1, 1), vec4f(2, 1, 1, 1));
    return select(clipToBox(vec4f(5, 2, 0, 1), box), clampToBox(vec4f(5, 2, 0, 1), box), i == 1u);`;
  const results = await evaluateWgsl(resources, [correction], body, { count: 2 });
  expect([results[0], results[1], results[4], results[5]]).toEqual([2, expect.closeTo(0.5, 2), 2, 1]);
});

gpuTest('the weighted blend equals tone mapping, mixing and mapping back', async ({ resources }) => {
  const body = 'return blendToneMapped(vec4f(1, 0, 0, 1), vec4f(9, 0, 0, 1), 0.25, 1.0);';
  const mixed = 0.75 * (1 / 2) + 0.25 * (9 / 10);
  expect((await evaluateWgsl(resources, [correction], body))[0]).toBeCloseTo(mixed / (1 - mixed), 5);
});

gpuTest('YCoCg has the stated coefficients, and saturated colours survive the round trip', async ({ resources }) => {
  const corner = 'vec4f(vec4u(i & 1u, (i >> 1u) & 1u, i >> 2u, 1u))';
  const corners = Array.from({ length: 8 }, (_, i) => [i & 1, (i >> 1) & 1, i >> 2, 1]);
  const run = async (body) => [...(await evaluateWgsl(resources, [ycocg], `return ${body};`, { count: 8 }))];
  expect(await run(`toYCoCg(${corner})`)).toEqual(
    near(corners.flatMap(([r, g, b]) => [r / 4 + g / 2 + b / 4, r / 2 - b / 2, -r / 4 + g / 2 - b / 4, 1])),
  );
  expect(await run(`fromYCoCg(toYCoCg(${corner}))`)).toEqual(near(corners.flat()));
});

gpuTest('packed normals come back within 0.3 degrees in 20 bits and 20 in 8', async ({ resources }) => {
  const body = `
    let z = (f32(i) + 0.5) / 256.0 - 1.0;
    let n = vec3f(sqrt(1.0 - z * z) * vec2f(cos(2.4 * f32(i)), sin(2.4 * f32(i))), z);
    let fine = distance(normalize(n), unpackDirection(packDirection(n, 10u), 10u));
    return vec4f(degrees(fine) / 0.3, degrees(distance(n, unpackDirection(packDirection(n, 4u), 4u))) / 20.0, 0, 0);`;
  expect(Math.max(...(await evaluateWgsl(resources, [octahedral], body, { count: 512 })))).toBeLessThan(1);
});

test('jitter is the Halton (2, 3) sequence from index 1, centred and periodic', () => {
  const expected = [1 / 2, 1 / 3, 1 / 4, 2 / 3, 3 / 4, 1 / 9].map((value) => value - 0.5);
  expect([0, 1, 2].flatMap((number) => haltonJitter(number))).toEqual(near(expected));
  expect(haltonJitter(19)).toEqual(haltonJitter(3));
  expect(haltonJitter(11, { period: 8 })).toEqual(haltonJitter(3));
  expect(haltonJitter(11)).not.toEqual(haltonJitter(3));
  expect(() => haltonJitter(0, { period: 0 })).toThrow(/period is 0/);
});

test('scrambled jitter differs between periods, and each period stays stratified', () => {
  const period = (n) => Array.from({ length: 16 }, (_, i) => haltonJitter(16 * n + i, { scrambled: true }));
  for (const points of [period(0), period(1), period(1000)]) {
    expect(new Set(points.map(([x]) => Math.floor(16 * (x + 0.5)))).size).toBe(16);
    expect(new Set(points.slice(0, 9).map(([, y]) => Math.floor(9 * (y + 0.5)))).size).toBe(9);
    expect(Math.max(...points.flat().map(Math.abs))).toBeLessThanOrEqual(0.5);
  }
  expect(period(0)).not.toEqual(period(1));
});
