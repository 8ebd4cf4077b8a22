import { expect } from 'vitest';
import { vec3d } from 'wgpu-matrix';
import loadSurface from '../../../shaders/tracer/geometry/load-surface.wgsl';
import traverse from '../../../shaders/tracer/geometry/traverse.wgsl';
import { DEFAULT_MATERIAL } from '../../../src/scene/material.ts';
import { worldPositions } from '../../../src/scene/posed-vertices.ts';
import { evaluateWgsl, textureOf } from '../../support/gpu.ts';

/** The two ways in which a primitive that several objects draw can be stored. */
export const STORAGE = [
  ['flattened', {}],
  ['instanced', { spareTriangles: 0 }],
];

function nodeOf(values = {}) {
  const rest = { translation: [0, 0, 0], rotation: [0, 0, 0, 1], scale: [1, 1, 1], morphWeights: [] };
  return { name: '', parent: -1, ...rest, ...values };
}

export function primitiveOf(positions, indices, more = {}) {
  const arrays = { positions: Float32Array.from(positions), indices: Uint32Array.from(indices) };
  return { ...arrays, uvSets: [], morphTargets: [], ...more };
}

/** Each of `placed` is a node's values, with the `primitive` (and `skin`) that it draws, if any. */
export function sceneOf(primitives, placed, more = {}) {
  return {
    name: 'test',
    nodes: placed.map(({ primitive, skin, ...node }) => nodeOf(node)),
    objects: placed.flatMap(({ primitive, skin }, node) =>
      primitive === undefined ? [] : [{ node, primitive, skin, material: 0 }],
    ),
    primitives,
    materials: [DEFAULT_MATERIAL],
    ...{ images: [], skins: [], lights: [], cameras: [], animations: [], variants: [], warnings: [] },
    ...more,
  };
}

export function randomVector(random, size = 1) {
  return [0, 1, 2].map(() => size * (2 * random() - 1));
}

export function randomRotation(random) {
  const values = [...randomVector(random), 2 * random() - 1];
  return values.map((value) => value / Math.hypot(...values));
}

/** Loose triangles of many sizes within about 1 of the origin. */
export function triangleSoup(random, count) {
  const positions = Array.from({ length: count }, () => {
    const [center, size] = [randomVector(random), 0.6 * random() ** 3 + 0.02];
    return [0, 1, 2].flatMap(() => randomVector(random, size).map((offset, axis) => center[axis] + offset));
  }).flat();
  return primitiveOf(positions, Array(3 * count).keys());
}

/** A closed unit sphere that faces outwards, with triangles of no area at its poles. `radius()` may roughen it. */
export function sphere(rings, radius = () => 1) {
  const around = 2 * rings;
  const positions = [0, 1, 0, 0, -1, 0];
  const indices = [];
  const at = (ring, i) => (ring === 0 ? 0 : ring === rings ? 1 : 2 + (ring - 1) * around + (i % around));
  for (let ring = 0; ring < rings; ring++) {
    for (let i = 0; i < around; i++) {
      const [theta, phi, r] = [(Math.PI * ring) / rings, (Math.PI * i) / rings, radius()];
      const across = r * Math.sin(theta);
      if (ring > 0) positions.push(across * Math.cos(phi), r * Math.cos(theta), across * Math.sin(phi));
      const [a, b, c, d] = [at(ring, i), at(ring, i + 1), at(ring + 1, i + 1), at(ring + 1, i)];
      // The vertex that comes first varies, as the pairs must keep track of it.
      indices.push(...[a, b, c, a, b].slice(i % 3, (i % 3) + 3), ...[a, c, d, a, c].slice(ring % 3, (ring % 3) + 3));
    }
  }
  return primitiveOf(positions, indices, { normals: Float32Array.from(positions) });
}

export function randomRays(random, count, size = 3) {
  return Array.from({ length: count }, (_, i) => {
    const origin = randomVector(random, size);
    const direction = [...vec3d.normalize(vec3d.subtract(randomVector(random, size / 2), origin))];
    if (i % 7 === 0) direction[i % 3] = 0;
    return { origin, direction, tMax: i % 4 === 0 ? size * random() : Infinity };
  });
}

/** `corners[object][triangle]`: three world-space points, posed on the CPU. Hidden objects have none. */
export function worldTriangles(scene, pose) {
  return scene.objects.map((object) => {
    const points = worldPositions(scene, pose, object);
    const { indices } = scene.primitives[object.primitive];
    return Array.from({ length: pose.visible[object.node] ? indices.length / 3 : 0 }, (_, triangle) =>
      [...indices.subarray(3 * triangle, 3 * triangle + 3)].map((i) => [...points.subarray(3 * i, 3 * i + 3)]),
    );
  });
}

export function pointOn([a, b, c], u, v) {
  return a.map((_, axis) => (1 - u - v) * a[axis] + u * b[axis] + v * c[axis]);
}

/** Gives a function that finds a ray's nearest hit by trying every triangle, in doubles. */
function bruteForce(triangles) {
  const { cross, dot, subtract } = vec3d;
  const all = triangles.flatMap((list, object) =>
    list.map(([a, b, c], triangle) => {
      const [first, second] = [subtract(b, a), subtract(c, a)];
      return { object, triangle, a, first, second, normal: cross(first, second) };
    }),
  );
  const [offset, turn] = [vec3d.create(), vec3d.create()];
  return ({ origin, direction, tMax }, accepts = () => true) => {
    let nearest = { t: tMax };
    for (const { object, triangle, a, first, second, normal } of all) {
      const approach = dot(normal, direction);
      cross(direction, subtract(a, origin, offset), turn);
      const [t, u, v] = [dot(normal, offset) / approach, -dot(turn, second) / approach, dot(turn, first) / approach];
      const isInside = u >= 0 && v >= 0 && u + v <= 1 && t > 0 && t < nearest.t;
      if (isInside && accepts({ object, triangle, u, v })) nearest = { t, object, triangle, u, v };
    }
    return nearest.t < tMax ? nearest : undefined;
  };
}

/** Runs `body` for each of `inputs`, lists of eight numbers that it sees as `a` and `b`. Gives a list of vec4 each. */
export async function evaluate(resources, geometry, inputs, body, options = {}) {
  const { outputs = 1, shaders = [], alphaTest = 'true', bindings, constants } = options;
  const harness = `
    @group(0) @binding(0) var inputs: texture_2d<f32>;
    fn passesAlphaTest(point: TrianglePoint) -> bool { return ${alphaTest}; }
    fn evaluate(a: vec4f, b: vec4f) -> array<vec4f, ${outputs}> { ${body} }`;
  const texel = (x, y) => [0, 1, 2, 3].map((i) => inputs[y][4 * x + i] ?? 0);
  const texture = textureOf(resources, { width: 2, height: inputs.length }, 'rgba32float', texel);
  const results = await evaluateWgsl(
    resources,
    [traverse, loadSurface, ...shaders, harness],
    `let y = i / ${outputs}u;
     return evaluate(textureLoad(inputs, vec2u(0u, y), 0), textureLoad(inputs, vec2u(1u, y), 0))[i % ${outputs}u];`,
    {
      count: inputs.length * outputs,
      bindings: { ...geometry.bindings, ...bindings, inputs: texture },
      constants: { ...geometry.constants, ...constants },
    },
  );
  return inputs.map((_, i) => [...results.subarray(4 * outputs * i, 4 * outputs * (i + 1))]);
}

/** For each ray: its nearest hit or undefined, and whether the any-hit search found one. */
export async function trace(resources, geometry, rays, options) {
  const body = `
    var hits: array<Hit, 2>;
    for (var i = 0u; i < 2u; i++) { hits[i] = traceRay(Ray(a.xyz, b.xyz, a.w), i * ANY_HIT); }
    let point = hits[0].point;
    return array(
      vec4f(f32(point.object), f32(point.triangle), point.barycentrics),
      vec4f(hits[0].t, f32(isHit(hits[0])), f32(isHit(hits[1])), 0.0));`;
  const inputs = rays.map(({ origin, direction, tMax = Infinity }) => [...origin, tMax, ...direction]);
  const results = await evaluate(resources, geometry, inputs, body, { outputs: 2, ...options });
  return results.map(([object, triangle, u, v, t, isHit, isOccluded]) => ({
    hit: isHit ? { t, object, triangle, u, v } : undefined,
    isOccluded: isOccluded === 1,
  }));
}

/** How many of the rays hit, and those on which the GPU and brute force disagree. */
export async function compareWithBruteForce(resources, geometry, scene, rays, { accepts, ...options } = {}) {
  const nearestOf = bruteForce(worldTriangles(scene, geometry.pose));
  const results = await trace(resources, geometry, rays, options);
  const wrong = results.flatMap(({ hit, isOccluded }, i) => {
    const expected = nearestOf(rays[i], accepts);
    const isSame = (key) => Math.abs(hit[key] - expected[key]) < 2e-3;
    const agrees = hit && expected ? Object.keys(hit).every(isSame) : hit === expected;
    return agrees && isOccluded === Boolean(expected) ? [] : [{ ray: rays[i], hit, isOccluded, expected }];
  });
  return { hits: results.filter(({ hit }) => hit).length, wrong: wrong.slice(0, 3) };
}

/** What load-surface.wgsl gives for each [object, triangle, u, v]. */
export async function loadSurfaces(resources, geometry, points) {
  const body = `
    let point = TrianglePoint(u32(a.x), u32(a.y), a.zw);
    let s = loadSurface(point);
    let coverage = loadSurfaceCoverage(point);
    let corners = loadTriangleCorners(point.object, point.triangle);
    return array(
      vec4f(s.position, s.area), vec4f(s.geometricNormal, f32(s.material)), vec4f(s.normal, coverage.alpha), s.tangent,
      s.uv, s.color, coverage.uv, vec4f(s.uvDensity, corners[0].xy), vec4f(corners[0].z, corners[1]),
      corners[2].xyzz);`;
  const sizes = {
    ...{ position: 3, area: 1, geometricNormal: 3, material: 1, normal: 3, coverageAlpha: 1, tangent: 4 },
    ...{ uv: 4, color: 4, coverageUv: 4, uvDensity: 2, corners: 9 },
  };
  return (await evaluate(resources, geometry, points, body, { outputs: 10 })).map((values) => {
    // Adding 0 turns -0 into 0.
    const rest = values.map((value) => value + 0);
    const members = Object.entries(sizes).map(([name, size]) => [name, size > 1 ? rest.splice(0, size) : rest.shift()]);
    return Object.fromEntries(members);
  });
}

export function expectNear(actual, expected, tolerance = 1e-3) {
  const errors = [...expected].map((value, i) => Math.abs(value - actual[i]));
  expect(Math.max(...errors), `[${actual}] against [${expected}]`).toBeLessThanOrEqual(tolerance);
}
