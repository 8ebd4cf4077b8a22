import * as THREE from 'three';
import { RoundedBoxGeometry } from 'three/addons/geometries/RoundedBoxGeometry.js';

type Point = readonly [x: number, y: number, z: number];

/** The meshes that each choice of material applies to. Lengths are in metres. */
export interface Furniture {
  readonly root: THREE.Group;
  readonly table: THREE.Group;
  readonly cushions: readonly THREE.Mesh[];
  readonly frame: readonly THREE.Mesh[];
  readonly tableTop: THREE.Mesh;
}

const TUBE_RADIUS = 0.013;
const BEND = 0.07;

/** A closed tube through the corners, bent at each. */
function tube(corners: readonly Point[]): THREE.Mesh {
  const points = corners.map((corner) => new THREE.Vector3(...corner));
  const near = (i: number, step: number): THREE.Vector3 => {
    const corner = points[i % points.length];
    return points[(i + step + points.length) % points.length].clone().sub(corner).setLength(BEND).add(corner);
  };
  const path = new THREE.CurvePath<THREE.Vector3>();
  for (const [i, corner] of points.entries()) {
    path.add(new THREE.QuadraticBezierCurve3(near(i, -1), corner, near(i, 1)));
    path.add(new THREE.LineCurve3(near(i, 1), near(i + 1, -1)));
  }
  return new THREE.Mesh(new THREE.TubeGeometry(path, 80 * points.length, TUBE_RADIUS, 14, true));
}

function pad(size: Point, radius: number, position: Point, tilt: number): THREE.Mesh {
  const mesh = new THREE.Mesh(new RoundedBoxGeometry(...size, 6, radius));
  mesh.position.set(...position);
  mesh.rotation.x = tilt;
  return mesh;
}

function bar(length: number, position: Point, roll = 0): THREE.Mesh {
  const mesh = new THREE.Mesh(new THREE.CylinderGeometry(TUBE_RADIUS, TUBE_RADIUS, length, 20));
  mesh.position.set(...position);
  mesh.rotation.z = roll;
  return mesh;
}

function disc(radius: number, thickness: number, height: number): THREE.Mesh {
  const bevel = thickness / 4;
  const outline = [0, radius - 2 * bevel, radius - bevel, radius].map(
    (x, i) => new THREE.Vector2(x, i < 3 ? 0 : bevel),
  );
  const top = outline.map(({ x, y }) => new THREE.Vector2(x, thickness - y)).reverse();
  return new THREE.Mesh(new THREE.LatheGeometry([...outline, ...top], 96).translate(0, height, 0));
}

export function buildFurniture(): Furniture {
  const sides = [-0.36, 0.36];
  const channels = [-0.255, -0.085, 0.085, 0.255];
  const cushions = [
    ...channels.map((x) => pad([0.176, 0.15, 0.66], 0.06, [x, 0.335, 0.04], -0.12)),
    ...channels.map((x) => pad([0.176, 0.56, 0.14], 0.06, [x, 0.6, -0.345], -0.3)),
    ...sides.map((x) => pad([0.075, 0.045, 0.42], 0.022, [x, 0.535, 0.03], -0.06)),
  ];
  const chairFrame = [
    ...sides.map((x) =>
      tube([
        [x, TUBE_RADIUS, 0.36],
        [x, 0.53, 0.32],
        [x, 0.49, -0.39],
        [x, TUBE_RADIUS, -0.5],
      ]),
    ),
    bar(0.72, [0, 0.285, 0.339], Math.PI / 2),
    bar(0.72, [0, 0.4, -0.41], Math.PI / 2),
  ];
  const tableFrame = [disc(0.15, 0.016, 0), bar(0.44, [0, 0.23, 0]), disc(0.05, 0.008, 0.441)];
  const tableTop = disc(0.22, 0.024, 0.45);
  const table = new THREE.Group().add(...tableFrame, tableTop);
  table.position.set(0.7, 0, 0.05);
  const root = new THREE.Group().add(...cushions, ...chairFrame, table);
  return { root, table, cushions, frame: [...chairFrame, ...tableFrame], tableTop };
}
