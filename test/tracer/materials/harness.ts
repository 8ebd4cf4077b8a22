import { expect } from 'vitest';
import hashShader from '../../../shaders/common/hash.wgsl';
import appearanceShader from '../../../shaders/tracer/materials/appearance.wgsl';
import coverageShader from '../../../shaders/tracer/materials/coverage.wgsl';
import { DEFAULT_MATERIAL } from '../../../src/scene/material.ts';
import { GpuMaterials } from '../../../src/tracer/materials/materials.ts';
import { evaluateWgsl } from '../../support/gpu.ts';

export const materialWith = (changes) => ({ ...DEFAULT_MATERIAL, ...changes });

export const textureRef = (image, changes = {}) => ({
  image,
  uvSet: 0,
  wrap: ['repeat', 'repeat'],
  nearest: false,
  transform: [1, 0, 0, 1, 0, 0],
  ...changes,
});

/** `texel(x, y)` gives four bytes. */
export function imageOf(width, height, texel) {
  const data = new Uint8Array(4 * width * height);
  for (let i = 0; i < width * height; i++) data.set(texel(i % width, Math.floor(i / width)), 4 * i);
  return { width, height, data };
}

export const direction = (cosine, azimuth = 0) => {
  const sine = Math.sqrt(1 - cosine * cosine);
  return [sine * Math.cos(azimuth), sine * Math.sin(azimuth), cosine];
};

const PROBES = `
  struct Probe { outgoing: vec3f, material: f32, normal: vec3f, footprint: f32, uv: vec4f, color: vec4f }
  @group(0) @binding(0) var<storage, read> probes: array<Probe>;
  fn surfaceOf(probe: Probe) -> Surface {
    var surface: Surface;
    surface.geometricNormal = vec3f(0, 0, 1);
    surface.normal = probe.normal;
    surface.tangent = vec4f(1, 0, 0, 1);
    surface.uv = probe.uv;
    surface.uvDensity = vec2f(1);
    surface.color = probe.color;
    surface.material = u32(probe.material);
    return surface;
  }
  // Evenly spread points of the unit cube: Roberts' sequence, in 32-bit fixed point.
  fn evenPoint(index: u32) -> vec3f {
    return vec3f((index * vec3u(3518319155u, 2882110345u, 2360945575u) + 0x80000000u) >> vec3u(8u)) * 0x1p-24f;
  }`;

/**
 * Uploads a material for each probe: a point on the plane z = 0, seen along `outgoing`. `run` evaluates `body`
 * `repeats` times a probe, with `probe`, `surface` and `repeat` in scope, and gives each probe's list of vec4 results.
 */
export async function probeMaterials(resources, probes, { images = [], ...options } = {}) {
  const materials = probes.map(({ material }) => materialWith(material));
  const gpu = await GpuMaterials.create(resources, { materials, images }, options);
  const rows = probes.map(
    ({ outgoing = [0, 0, 1], normal = [0, 0, 1], footprint = 0, uv = [0, 0], uv1 = [0, 0], color = [1, 1, 1, 1] }, i) =>
      [outgoing, i, normal, footprint, uv, uv1, color].flat(),
  );
  const bindings = { ...gpu.bindings, probes: resources.upload('probes', Float32Array.from(rows.flat())) };
  const run = async (body, { repeats = 1, constants } = {}) => {
    const prelude = `let probe = probes[i / ${repeats}]; let surface = surfaceOf(probe); let repeat = i % ${repeats};`;
    const values = await evaluateWgsl(
      resources,
      [appearanceShader, coverageShader, hashShader, PROBES],
      prelude + body,
      {
        count: probes.length * repeats,
        bindings,
        filtered: GpuMaterials.filtered,
        constants,
      },
    );
    const resultAt = (i) => [...values.subarray(4 * i, 4 * i + 4)];
    return probes.map((_, p) => Array.from({ length: repeats }, (_, r) => resultAt(p * repeats + r)));
  };
  const once = async (body, options) => (await run(body, options)).map(([result]) => result);
  return { gpu, run, once };
}

export const LOAD_BSDF = 'let bsdf = loadBsdf(surface, probe.outgoing, probe.footprint);';

export const sumOf = (results) => results.reduce((sum, result) => sum.map((value, c) => value + result[c]));

/** The mean sample weight of each probe, from `batches` times 1024 samples. */
export async function sampledAlbedos(run, { batches = 32, ...options } = {}) {
  const body = `${LOAD_BSDF}
    var sum = vec3f();
    for (var k = 0u; k < 1024u; k++) { sum += sampleBsdf(bsdf, evenPoint(repeat * 1024u + k)).weight; }
    return vec4f(sum / ${batches * 1024}.0, 0);`;
  return (await run(body, { repeats: batches, ...options })).map((results) => sumOf(results).slice(0, 3));
}

/** Compares the leading numbers of `actual` with all of `expected`. */
export function expectNear(actual, expected, tolerance = 1e-4) {
  const errors = expected.map((value, i) => Math.abs(actual[i] - value));
  expect(Math.max(...errors), `${actual} against ${expected}`).toBeLessThanOrEqual(tolerance);
}
