import type { Scene, Vector3 } from '../scene.ts';
import { addCourtyard } from './courtyard.ts';
import { Dice } from './dice.ts';
import { directionAt, moved, turned } from './maths.ts';
import { branches } from './plants.ts';
import { GLASS, SceneBuilder } from './scene-builder.ts';
import { cylinderProfile, knot, lathe, type Profile, rounded, sphere } from './shapes.ts';
import { CLEAR_SKY, skyEnvironment } from './sky.ts';
import { colorImage, noise } from './textures.ts';

const DAIS_HEIGHT = 0.1;

// biome-ignore format: one point an item
const PROFILES = {
  amphora: [
    [0, 0.6], [0.05, 0.62], [0.055, 0.8], [0.1, 0.88], [0.115, 0.86], [0.06, 0.78],
    [0.075, 0.66], [0.27, 0.54], [0.23, 0.22], [0.1, 0.04], [0.12, 0], [0, 0],
  ],
  bottle: [
    [0, 0.3], [0.018, 0.3], [0.02, 0.42], [0.036, 0.42], [0.026, 0.27],
    [0.15, 0.19], [0.14, 0.03], [0.08, 0], [0, 0],
  ],
  bowl: [
    [0, 0.025], [0.12, 0.03], [0.21, 0.08], [0.245, 0.14], [0.265, 0.135],
    [0.22, 0.05], [0.1, 0.01], [0.1, 0], [0, 0],
  ],
  lampShade: [[0, 0.5], [0.1, 0.5], [0.2, 0.41], [0.21, 0.3]],
  lampFoot: [[0, 0.33], [0.02, 0.33], [0.03, 0.2], [0.085, 0.06], [0.09, 0], [0, 0]],
  pouf: [[0, 0.26], [0.1, 0.3], [0.3, 0.31], [0.35, 0.15], [0.3, 0], [0, 0]],
} as const satisfies Record<string, Profile>;

/** A round stand on the dais. Gives the middle of its top. */
function addPlinth(
  builder: SceneBuilder,
  material: number,
  [x, z]: readonly number[],
  radius: number,
  height: number,
): Vector3 {
  const flutes = Math.round(radius * 90);
  const fluting = (angle: number): number => 1 - 0.022 * (1 + Math.cos(flutes * angle));
  builder.add(lathe(cylinderProfile(radius, height - 0.04), 6 * flutes, fluting), material, {
    translation: [x, DAIS_HEIGHT, z],
  });
  const top: Vector3 = [x, DAIS_HEIGHT + height, z];
  builder.add(lathe(cylinderProfile(radius + 0.015, 0.04, 0.008), 64), material, {
    translation: moved(top, [0, -0.04, 0]),
  });
  return top;
}

function addLamp(builder: SceneBuilder, translation: Vector3, metal: number): void {
  const opal = builder.material({
    name: 'Opal',
    baseColor: [0.3, 0.25, 0.2],
    emissive: [2.6, 1.35, 0.45],
    roughness: 0.2,
    doubleSided: true,
  });
  builder.add(lathe(rounded(PROFILES.lampShade), 40), opal, { translation });
  builder.add(lathe(rounded(PROFILES.lampFoot), 32), metal, { translation });
}

function addFruitBowl(builder: SceneBuilder, translation: Vector3): void {
  const glaze = builder.material({
    name: 'White glaze',
    baseColor: [0.78, 0.8, 0.76],
    clearcoat: 1,
    clearcoatRoughness: 0.04,
  });
  const parent = builder.add(lathe(rounded(PROFILES.bowl), 48), glaze, { translation });
  const [orange, peel] = [
    sphere(0.062, 20),
    builder.material({ name: 'Orange', baseColor: [0.9, 0.26, 0.015], roughness: 0.4 }),
  ];
  for (let i = 0; i < 5; i++)
    builder.add(orange, peel, { parent, translation: moved([0, 0.105, 0], directionAt(72 * i, 0), 0.108) });
  builder.add(orange, peel, { parent, translation: [0, 0.168, 0] });
}

function addCeramics(builder: SceneBuilder, foliage: number, bark: number): void {
  const glaze = { roughness: 0.5, clearcoat: 1, clearcoatRoughness: 0.04 };
  const cobalt = builder.material({ name: 'Cobalt glaze', baseColor: [0.01, 0.05, 0.42], ...glaze });
  const parent = builder.add(lathe(rounded(PROFILES.amphora), 48), cobalt, {
    translation: [-0.78, DAIS_HEIGHT, -0.42],
  });
  const spray = branches(new Dice(11), 7, 1);
  builder.add(spray.wood, bark, { parent, translation: [0, 0.62, 0] });
  builder.add(spray.leaves, foliage, { parent, translation: [0, 0.62, 0] });
  const red = builder.material({ name: 'Red glaze', baseColor: [0.62, 0.025, 0.015], ...glaze });
  builder.add(lathe(rounded(PROFILES.bottle), 48), red, { translation: [1.12, DAIS_HEIGHT, 0.2] });
}

/** A still life of metal, glass, glaze and cloth in a sunlit courtyard. */
export function showcase(): Scene {
  const builder = new SceneBuilder();
  const grain = noise(512, 1, [6, 6], 5);
  const travertine = builder.texture(colorImage(grain, [0.56, 0.48, 0.38], [0.8, 0.75, 0.66]));
  const stone = builder.material({ name: 'Stone', roughness: 0.55, textures: { baseColor: travertine } });
  const foliage = builder.material({ name: 'Leaf', baseColor: [0.1, 0.22, 0.045], roughness: 0.45, doubleSided: true });
  const bark = builder.material({ name: 'Wood', baseColor: [0.16, 0.09, 0.05] });
  addCourtyard(builder, grain, stone, foliage, bark);

  const slate = builder.material({ name: 'Slate', baseColor: [0.045, 0.06, 0.065], roughness: 0.25 });
  builder.add(lathe(cylinderProfile(1.5, DAIS_HEIGHT, 0.015), 128), slate);
  const brass = builder.material({
    name: 'Brushed brass',
    baseColor: [0.95, 0.7, 0.32],
    metallic: 1,
    roughness: 0.26,
    anisotropy: 0.7,
  });
  const pedestal = addPlinth(builder, stone, [0, 0], 0.27, 0.74);
  builder.add(knot(0.36, 0.078, 180, 20), brass, { translation: moved(pedestal, [0, 0.365, 0]), rotation: turned(12) });

  const glassStand = addPlinth(builder, stone, [-0.62, 0.6], 0.24, 0.26);
  const glass = builder.material({
    name: 'Glass',
    ...GLASS,
    attenuationColor: [0.75, 0.95, 0.92],
    attenuationDistance: 0.6,
  });
  builder.add(sphere(0.23, 56), glass, { translation: moved(glassStand, [0, 0.231, 0]) });
  const steel = builder.material({
    name: 'Polished steel',
    baseColor: [0.92, 0.93, 0.95],
    metallic: 1,
    roughness: 0.03,
  });
  builder.add(sphere(0.21, 48), steel, { translation: [0.68, DAIS_HEIGHT + 0.21, 0.72] });
  addLamp(builder, addPlinth(builder, stone, [0.76, -0.34], 0.25, 0.5), brass);
  addFruitBowl(builder, [0.02, DAIS_HEIGHT, 0.98]);
  addCeramics(builder, foliage, bark);
  const velvet = builder.material({
    name: 'Velvet',
    baseColor: [0.55, 0.27, 0.02],
    roughness: 1,
    sheenColor: [0.9, 0.7, 0.35],
    sheenRoughness: 0.4,
  });
  const tufts = (angle: number): number => 0.94 + 0.06 * Math.abs(Math.sin(7 * angle)) ** 0.6;
  builder.add(lathe(rounded(PROFILES.pouf), 112, tufts), velvet, { translation: [0.05, DAIS_HEIGHT, -0.95] });

  // The first camera's axis meets the pedestal, which makes that the point it orbits.
  builder.camera('Still life', [0.55, 1.35, 3.75], [0, 0.78, 0], 40);
  builder.camera('Close', [-1.35, 0.85, 2.0], [-0.55, 0.6, 0.6], 36);
  builder.camera('Courtyard', [-3.1, 2.6, -2.6], [0, 0.6, 0], 55);
  builder.sun(directionAt(-58, 49), 4.2, [1, 0.88, 0.72]);
  return builder.build('showcase', skyEnvironment(CLEAR_SKY));
}
