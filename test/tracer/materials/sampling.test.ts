import { expect } from 'vitest';
import { gpuTest } from '../../support/gpu.ts';
import { direction, LOAD_BSDF, probeMaterials, sampledAlbedos, sumOf } from './harness.ts';

const COLORED = { baseColor: [0.8, 0.5, 0.2], metallic: 0, roughness: 0.5 };
const GLASS = { ...COLORED, transmission: 1, isVolume: true, roughness: 0.7 };
const TILTED = direction(0.8, 2.5);

const LOBES = {
  diffuse: { material: { ...COLORED, specular: 0 } },
  metal: { material: { ...COLORED, metallic: 1 } },
  plastic: { material: { ...COLORED, specularColor: [4, 1, 0.2] } },
  'plastic from behind': { material: COLORED, side: -1 },
  'thin glass': { material: { ...COLORED, transmission: 0.8 } },
  'entering glass': { material: GLASS },
  'leaving glass': { material: GLASS, side: -1 },
  clearcoat: { material: { ...COLORED, roughness: 0.9, clearcoat: 1, clearcoatRoughness: 0.4 } },
  sheen: { material: { ...COLORED, sheenColor: [0.2, 0.9, 0.5], sheenRoughness: 0.5 } },
  iridescence: { material: { ...COLORED, metallic: 0.5, iridescence: 1 } },
  anisotropy: { material: { ...COLORED, metallic: 1, roughness: 0.4, anisotropy: 0.7, anisotropyRotation: 1 } },
  'tilted coated plastic': { material: { ...COLORED, clearcoat: 1, clearcoatRoughness: 0.5 }, normal: TILTED },
  'tilted glass': { material: { ...GLASS, transmission: 0.7, metallic: 0.2 }, normal: TILTED },
};
const PROBES = Object.entries(LOBES).flatMap(([name, { side = 1, ...probe }]) =>
  [0.9, 0.3].map((cosine) => ({ ...probe, name: `${name} at ${cosine}`, outgoing: direction(side * cosine, 0.4) })),
);

// Equal-area bins of the sphere, by z and azimuth.
const [ROWS, COLUMNS] = [8, 16];
const SAMPLES = 16384;

/** For each probe and bin: the integrals of the value (xyz) and the pdf (w). */
const integrateBins = (run) =>
  run(
    `${LOAD_BSDF}
    var sum = vec4f();
    for (var k = 0u; k < 987u; k++) {
      let inBin = (vec2f(vec2u(k * 610u % 987u, k)) + 0.5) / 987.0;
      let at = vec2f(f32(repeat % ${COLUMNS}), f32(repeat / ${COLUMNS})) + inBin;
      let z = 2.0 * at.y / ${ROWS} - 1.0;
      let azimuth = PI * (2.0 * at.x / ${COLUMNS} - 1.0);
      let evaluation = evaluateBsdf(bsdf, vec3f(sqrt(1.0 - z * z) * vec2f(cos(azimuth), sin(azimuth)), z));
      sum += vec4f(evaluation.value, evaluation.pdf);
    }
    return sum / 987.0 * 4.0 * PI / ${ROWS * COLUMNS};`,
    { repeats: ROWS * COLUMNS },
  );

const SAMPLE_AT_RANDOM = `${LOAD_BSDF}
  let u = vec3f(unitFloat(hashPair(i, 1)), unitFloat(hashPair(i, 2)), unitFloat(hashPair(i, 3)));
  let sample = sampleBsdf(bsdf, u);`;

/** Pearson's statistic as a standard normal score (Wilson and Hilferty), with sparse bins pooled. */
function chiSquareScore(observed, expected) {
  const cells = observed.map((count, i) => [count, expected[i]]);
  const pooled = sumOf([[0, 0], ...cells.filter(([, mean]) => mean < 5)]);
  const kept = [...cells.filter(([, mean]) => mean >= 5), pooled];
  const statistic = kept.reduce((sum, [count, mean]) => sum + (count - mean) ** 2 / Math.max(mean, 5), 0);
  const variance = 2 / (9 * (kept.length - 1));
  return (Math.cbrt(statistic / (kept.length - 1)) - 1 + variance) / Math.sqrt(variance);
}

gpuTest('samples follow the pdf by chi-square, and carry the energy that evaluation integrates to', async (context) => {
  const { run } = await probeMaterials(context.resources, PROBES);
  const bins = await integrateBins(run);
  const samples = await run(`${SAMPLE_AT_RANDOM} return vec4f(sample.direction, sample.pdf);`, { repeats: SAMPLES });
  const albedos = await sampledAlbedos(run);
  for (const [p, { name }] of PROBES.entries()) {
    const total = sumOf(bins[p]);
    // The last bin counts the samples that failed.
    const expected = [...bins[p].map((bin) => bin[3]), 1 - total[3]].map((chance) => chance * SAMPLES);
    const observed = expected.map(() => 0);
    for (const [x, y, z, pdf] of samples[p]) {
      const row = Math.min(Math.floor(((z + 1) / 2) * ROWS), ROWS - 1);
      const column = Math.floor((Math.atan2(y, x) / (2 * Math.PI) + 0.5) * COLUMNS) % COLUMNS;
      observed[pdf > 0 ? row * COLUMNS + column : ROWS * COLUMNS]++;
    }
    // A significance of 0.01, shared among the 26 probes.
    expect.soft(chiSquareScore(observed, expected), name).toBeLessThan(3.36);
    for (const [channel, albedo] of albedos[p].entries()) {
      expect.soft(Math.abs(albedo - total[channel]), name).toBeLessThan(0.005);
      expect.soft(albedo, name).toBeLessThan(1.01);
    }
  }
});

gpuTest('a sample has the weight and pdf that evaluation gives, on the side that it names', async ({ resources }) => {
  const { run } = await probeMaterials(resources, PROBES);
  const errors = await run(
    `${SAMPLE_AT_RANDOM}
    let evaluation = evaluateBsdf(bsdf, sample.direction);
    let hasCrossed = sample.direction.z * probe.outgoing.z < 0.0;
    if (sample.pdf == 0.0) { return vec4f(); }
    return vec4f(
      length(evaluation.value / evaluation.pdf - sample.weight), abs(evaluation.pdf / sample.pdf - 1.0),
      abs(length(sample.direction) - 1.0), f32(hasCrossed != sample.isTransmission || sample.isDelta));`,
    { repeats: 512 },
  );
  expect(Math.max(...errors.map((results) => Math.max(...results.flat())))).toBeLessThan(1e-3);
});

gpuTest('extreme materials, views and random numbers give finite, non-negative samples', async ({ resources }) => {
  const everything = { clearcoat: 1, sheenColor: [1, 1, 1], iridescence: 1, iridescenceIor: 1, anisotropy: 1 };
  const materials = [0, 0.032, 1].flatMap((roughness) =>
    [{}, { ...GLASS, ior: 1 }, { ...GLASS, ior: 0, dispersion: 20 }, { baseColor: [0, 0, 0], metallic: 0, specular: 0 }]
      .flatMap((base) => [base, { ...base, ...everything }])
      .map((base) => ({ ...base, roughness })),
  );
  const probes = materials.flatMap((material) =>
    [1, 1e-7, 0, -1].flatMap((cosine) =>
      [1, 0, -1].map((tilt) => ({ material, outgoing: direction(cosine), normal: direction(tilt, Math.PI) })),
    ),
  );
  const { run } = await probeMaterials(resources, probes);
  const results = await run(
    `${LOAD_BSDF}
    let sample = sampleBsdf(bsdf, 0.49999997 * vec3f(vec3u(repeat, repeat / 3u, repeat / 9u) % 3u));
    let evaluation = evaluateBsdf(bsdf, -probe.outgoing);
    return vec4f(sample.weight + evaluation.value, sample.pdf + evaluation.pdf + length(sample.direction));`,
    { repeats: 27 },
  );
  expect(results.flat(2).filter((value) => !(Number.isFinite(value) && value >= 0))).toEqual([]);
});
