import type { Rgb } from '../material.ts';
import type { Primitive, Vector3 } from '../scene.ts';
import { Dice } from './dice.ts';
import { DEGREES, directionAt, scaled, smoothstep, turned } from './maths.ts';
import { Mesh } from './mesh.ts';
import { smallTree } from './plants.ts';
import type { SceneBuilder } from './scene-builder.ts';
import { box, cylinder, lathe, type Profile, plane, rounded, sphere, steps } from './shapes.ts';
import { colorImage, normalImage, type Pattern, pattern } from './textures.ts';

// A ring of arched bays with a covered walk behind it. Each bay is built facing +z, with its wall at z = -RADIUS.
const BAYS = 14;
const RADIUS = 5.4;
const WALK_DEPTH = 2;
const HEIGHT = 3.5;
const WALL_DEPTH = 0.36;
const ARCH_RADIUS = 0.86;
const ARCH_SPRING = 1.85;
const BACK_WALL_COLORS: readonly Rgb[] = [
  [0.1, 0.36, 0.4],
  [0.8, 0.7, 0.56],
];
// biome-ignore format: one point an item
const POT: Profile = [[0, 0.44], [0.2, 0.44], [0.21, 0.52], [0.27, 0.52], [0.28, 0.3], [0.18, 0], [0.14, 0]];

function halfBayAt(radius: number): number {
  return radius * Math.tan((180 / BAYS) * DEGREES);
}

function archedWall(): Primitive {
  const mesh = new Mesh();
  const [front, back] = [-RADIUS, -RADIUS - WALL_DEPTH];
  const halfWidth = halfBayAt(RADIUS);
  const pierWidth = halfWidth - ARCH_RADIUS;
  for (const side of [-1, 1]) {
    mesh.box([pierWidth, HEIGHT, WALL_DEPTH], [side * (halfWidth - pierWidth / 2), HEIGHT / 2, (front + back) / 2]);
  }
  const arch = steps(24, (t) => [
    -ARCH_RADIUS * Math.cos(t * Math.PI),
    ARCH_SPRING + ARCH_RADIUS * Math.sin(t * Math.PI),
  ]);
  mesh.sheet([front, back].map((z) => arch.map(([x, y]): Vector3 => [x, y, z])));
  for (const [i, [x, y]] of arch.slice(1).entries()) {
    const [leftX, leftY] = arch[i];
    const strip = (z: number): Vector3[] => [
      [x, HEIGHT, z],
      [leftX, HEIGHT, z],
      [leftX, leftY, z],
      [x, y, z],
    ];
    mesh.polygon(strip(front)).polygon(strip(back).reverse());
  }
  return mesh.build();
}

/** A cornice, the piers' feet and capitals, and the step up to the walk. */
function stoneTrim(): Primitive {
  const pierWidth = halfBayAt(RADIUS) - ARCH_RADIUS + 0.03;
  const mesh = new Mesh().box([2 * halfBayAt(RADIUS), 0.1, 0.6], [0, HEIGHT + 0.05, -RADIUS - 0.2]);
  for (const side of [-1, 1]) {
    const [x, z] = [side * (halfBayAt(RADIUS) - pierWidth / 2), -RADIUS - WALL_DEPTH / 2];
    mesh
      .box([pierWidth, 0.26, WALL_DEPTH + 0.06], [x, 0.13, z])
      .box([pierWidth, 0.07, WALL_DEPTH + 0.06], [x, ARCH_SPRING, z]);
  }
  return mesh.build();
}

/** Rafters over the walk and the courtyard's rim, which stripe the sunlight. */
function rafters(): Primitive {
  const mesh = new Mesh();
  for (const x of steps(5, (t) => (t - 0.5) * 1.56)) mesh.box([0.09, 0.13, 3.4], [x, HEIGHT + 0.165, -RADIUS - 0.4]);
  return mesh.build();
}

function tiledFloor(builder: SceneBuilder, grain: Pattern): number {
  const dice = new Dice(5);
  const shades = steps(15, () => dice.between(-0.06, 0.06));
  const relief = pattern(grain.size, (u, v) => {
    const fromMiddle = Math.max(Math.abs(((4 * u) % 1) - 0.5), Math.abs(((4 * v) % 1) - 0.5));
    return smoothstep(0.5, 0.48, fromMiddle);
  });
  const shade = pattern(grain.size, (u, v, i) => {
    const [column, row] = [Math.floor(4 * u), Math.floor(4 * v)];
    const tile = ((column + row) % 2 ? 0.86 : 0.36) + shades[4 * row + column] + 0.3 * (grain.values[i] - 0.5);
    return tile * (0.3 + 0.7 * relief.values[i]);
  });
  const colors = colorImage(shade, [0.1, 0.07, 0.055], [0.36, 0.15, 0.085], [0.56, 0.42, 0.31], [0.72, 0.65, 0.55]);
  const [baseColor, normal] = [colors, normalImage(relief, 0.7)].map((image) => builder.texture(image, 0.6, 45));
  return builder.material({ name: 'Tiles', roughness: 0.32, textures: { baseColor, normal } });
}

/** The courtyard about the origin. Its middle is empty out to 4.4 units, so an orbiting camera meets nothing. */
export function addCourtyard(
  builder: SceneBuilder,
  grain: Pattern,
  stone: number,
  foliage: number,
  bark: number,
): void {
  builder.add(plane(2 * (RADIUS + WALK_DEPTH + 1)), tiledFloor(builder, grain));
  const mottling = builder.texture(colorImage(grain, [0.78, 0.76, 0.74], [1, 1, 1]), 0.45);
  const plaster = (baseColor: Rgb): number =>
    builder.material({ name: 'Plaster', baseColor, roughness: 0.9, textures: { baseColor: mottling } });
  const [rose, backWalls] = [plaster([0.8, 0.4, 0.27]), BACK_WALL_COLORS.map(plaster)];
  const lampGlow = builder.emitter([7, 4.2, 1.8], { name: 'Pendant' });
  const backZ = RADIUS + WALK_DEPTH;
  const backWall = box([2 * halfBayAt(backZ), HEIGHT + 0.1, 0.2], [0, HEIGHT / 2 + 0.05, -backZ - 0.1]);
  const [wall, trim, beams, globe, cord] = [
    archedWall(),
    stoneTrim(),
    rafters(),
    sphere(0.13, 16),
    cylinder(0.006, 1.3, 4),
  ];
  const tree = smallTree(new Dice(3), 1.95, 0.46);
  const pot = lathe(rounded(POT), 20);

  for (let bay = 0; bay < BAYS; bay++) {
    const yaw = (360 * bay) / BAYS;
    const parent = builder.node({ rotation: turned(yaw) });
    builder.add(wall, rose, { parent });
    builder.add(trim, stone, { parent });
    builder.add(beams, bark, { parent });
    builder.add(backWall, backWalls[0], { parent });
    if (bay % 2 === 1) {
      const placement = { translation: scaled(directionAt(yaw + 180, 0), RADIUS + 0.1), rotation: turned(97 * bay) };
      builder.add(pot, backWalls[1], placement);
      builder.add(tree.wood, bark, placement);
      builder.add(tree.leaves, foliage, placement);
    } else {
      builder.add(globe, lampGlow, { parent, translation: [0.156, 2.2, -RADIUS - 1.1] });
      builder.add(cord, bark, { parent, translation: [0.156, 2.32, -RADIUS - 1.1] });
    }
  }
}
