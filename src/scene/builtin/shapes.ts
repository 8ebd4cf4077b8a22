import type { Primitive, Vector3 } from '../scene.ts';
import { cross, moved, normalized, TURN } from './maths.ts';
import { Mesh, SQUARE } from './mesh.ts';

/** The outline of a turned shape, from the top down its outside. A repeated point makes a sharp edge. */
export type Profile = readonly (readonly [radius: number, y: number])[];

/** `at(t)` for `segments + 1` values of t from 0 to 1. */
export function steps<T>(segments: number, at: (t: number) => T): T[] {
  const values: T[] = [];
  for (let i = 0; i <= segments; i++) values.push(at(i / segments));
  return values;
}

/** Steps round a circle. The last angle is exactly the first, so that the seam is watertight. */
function ring<T>(segments: number, at: (radians: number) => T): T[] {
  return steps(segments, (t) => at((t % 1) * TURN));
}

/** A rectangle about the origin that faces +z, with UVs from 0 to 1. */
export function quad(width: number, height = width): Primitive {
  const corners = SQUARE.map(([x, y]): Vector3 => [(x * width) / 2, (y * height) / 2, 0]);
  return new Mesh().polygon(corners, [width, height]).build();
}

/** A rectangle about the origin that faces +y, with UVs in scene units. */
export function plane(width: number, depth = width): Primitive {
  return new Mesh().polygon(SQUARE.map(([x, y]): Vector3 => [(x * width) / 2, 0, (-y * depth) / 2])).build();
}

export function box(size: Vector3, centre?: Vector3): Primitive {
  return new Mesh().box(size, centre).build();
}

/** Turns a profile about the y axis. `relief` scales the radius by angle, for flutes and ribs. */
export function lathe(profile: Profile, segments = 32, relief: (radians: number) => number = () => 1): Primitive {
  const spokes = ring(segments, (angle) => [Math.sin(angle) * relief(angle), Math.cos(angle) * relief(angle)]);
  const rows = profile.map(([radius, y]) => spokes.map((spoke): Vector3 => [radius * spoke[0], y, radius * spoke[1]]));
  return new Mesh().sheet(rows).build();
}

/** Rounds a profile by cutting its corners (Chaikin). Each round doubles the points; the ends stay. */
export function rounded(profile: Profile, rounds = 2): Profile {
  if (rounds === 0) return profile;
  const cuts = profile.slice(1).flatMap(([radius, y], i): Profile => {
    const [fromRadius, fromY] = profile[i];
    return [0.25, 0.75].map((t) => [fromRadius + (radius - fromRadius) * t, fromY + (y - fromY) * t]);
  });
  return rounded([profile[0], ...cuts.slice(1, -1), profile[profile.length - 1]], rounds - 1);
}

export function sphere(radius: number, segments = 32): Primitive {
  const profile: Profile = steps(Math.ceil(segments / 2), (t) => [
    radius * Math.sin((t % 1) * Math.PI),
    radius * Math.cos(t * Math.PI),
  ]);
  const shape = lathe(profile, segments);
  return { ...shape, normals: shape.positions.map((value) => value / radius) };
}

/** The profile of a cylinder that stands on y = 0, with flat faces and its top edge rounded by `bevel`. */
export function cylinderProfile(radius: number, height: number, bevel = 0): Profile {
  const top = [radius - bevel, height] as const;
  const side = [radius, height - bevel] as const;
  const edge: Profile = bevel > 0 ? [top, [radius - 0.3 * bevel, height - 0.3 * bevel], side] : [];
  return [[0, height], top, ...edge, side, [radius, 0], [radius, 0], [0, 0]];
}

export function cylinder(radius: number, height: number, segments = 32): Primitive {
  return lathe(cylinderProfile(radius, height), segments);
}

/** A ring about the y axis. */
export function torus(radius: number, tubeRadius: number, segments = 32): Primitive {
  const profile: Profile = ring(Math.ceil(segments / 2), (angle) => [
    radius + tubeRadius * Math.sin(angle),
    tubeRadius * Math.cos(angle),
  ]);
  return lathe(profile, segments);
}

/** Rows for `Mesh.sheet`: a tube along `path(t)`, which must nowhere run along z. */
export function tubeRows(path: (t: number) => Vector3, radius: number, segments: number, sides: number): Vector3[][] {
  return steps(segments, (t) => {
    const centre = path(t);
    const along = normalized(moved(path(t + 1e-3), path(t - 1e-3), -1));
    const side = normalized(cross([0, 0, 1], along));
    const front = cross(along, side);
    return ring(sides, (angle) =>
      moved(moved(centre, side, radius * Math.sin(angle)), front, radius * Math.cos(angle)),
    );
  });
}

/** A torus knot that faces +z and winds `p` times about its axis. It reaches `radius` plus the tube. */
export function knot(radius: number, tubeRadius: number, segments = 128, sides = 12, [p, q] = [2, 3]): Primitive {
  const path = (t: number): Vector3 => {
    const angle = (t - Math.floor(t)) * TURN;
    const reach = (radius * (2 + Math.cos(q * angle))) / 3;
    return [reach * Math.sin(p * angle), reach * Math.cos(p * angle), (radius * Math.sin(q * angle)) / 2.6];
  };
  return new Mesh().sheet(tubeRows(path, tubeRadius, segments, sides)).build();
}
