import type { Material, Rgb } from '../material.ts';
import type { Dice } from './dice.ts';
import { mixRgb, scaled, TURN } from './maths.ts';
import { GLASS, type SceneBuilder } from './scene-builder.ts';
import {
  bricks,
  checker,
  colorImage,
  dots,
  leafSpray,
  maskImage,
  noise,
  normalImage,
  type Pattern,
  pattern,
  roughnessImage,
  veins,
} from './textures.ts';

type Values = Partial<Material>;

const PATTERN_SIZE = 128;
const PATTERN_COUNT = 6;

/** A colour whose largest channel is about 1. Most are dull, as in real rooms. */
export function randomTint(dice: Dice, mostSaturation = 1): Rgb {
  const hue = dice.chance(0.4) ? dice.between(0.03, 0.14) : dice.next();
  const channel = (offset: number): number => Math.min(1, 0.6 + 0.6 * Math.cos(TURN * (hue - offset))) ** 2;
  return mixRgb([1, 1, 1], [channel(0), channel(1 / 3), channel(2 / 3)], mostSaturation * dice.next() ** 1.2);
}

function randomAlbedo(dice: Dice): Rgb {
  return scaled(randomTint(dice), dice.chance(0.15) ? dice.between(0.02, 0.15) : dice.between(0.2, 0.9));
}

function randomPattern(dice: Dice): Pattern {
  const seed = dice.integer(0, 2 ** 30);
  const grain = (): Pattern =>
    noise(PATTERN_SIZE, seed, [dice.pick([2, 4, 8]), dice.pick([2, 4, 8, 32])], dice.integer(2, 5));
  const waves = (across: number, down: number): Pattern =>
    pattern(PATTERN_SIZE, (u, v) => 0.5 + 2 * Math.sin(TURN * across * u) * Math.cos(TURN * down * v));
  return dice.weighted<() => Pattern>([
    [3, grain],
    [2, () => veins(grain(), dice.integer(1, 8), dice.logBetween(1, 8))],
    [3, () => bricks(grain(), seed, dice.integer(1, 5), dice.pick([2, 4, 8]), dice.pick([0, 0.3, 0.5]))],
    [1, () => checker(PATTERN_SIZE, dice.pick([2, 4, 8]))],
    [1, () => dots(PATTERN_SIZE, dice.integer(2, 8), dice.between(0.15, 0.45))],
    [1, () => waves(dice.integer(2, 16), dice.pick([0, 0, 3, 12]))],
  ])();
}

/** Makes one scene's materials, from a few patterns that they share. */
export class RandomMaterials {
  readonly #builder: SceneBuilder;
  readonly #dice: Dice;
  readonly #patterns: readonly Pattern[];

  constructor(builder: SceneBuilder, dice: Dice) {
    this.#builder = builder;
    this.#dice = dice;
    this.#patterns = Array.from({ length: PATTERN_COUNT }, () => randomPattern(dice));
  }

  /** Pale and mostly plain, so that light bounces. */
  wall(): number {
    const dice = this.#dice;
    const values = {
      baseColor: scaled(randomTint(dice, dice.pick([0.15, 0.3, 0.7])), dice.between(0.5, 0.88)),
      roughness: dice.between(0.4, 1),
    };
    return this.#builder.material(this.#textured(values, 0.4));
  }

  floor(): number {
    const values = { baseColor: randomAlbedo(this.#dice), roughness: this.#dice.logBetween(0.08, 1) };
    return this.#builder.material(this.#textured(values, 0.8));
  }

  mirror(): number {
    return this.#builder.material({ baseColor: [0.9, 0.92, 0.91], metallic: 1, roughness: 0 });
  }

  /** A double-sided material with holes: leaves, or a perforated sheet. */
  cutOut(): number {
    const dice = this.#dice;
    const shape = dice.chance(0.75)
      ? leafSpray(64, dice.integer(3, 11), dice.between(0.2, 0.45))
      : dice.pick(this.#patterns);
    const textures = { baseColor: this.#builder.texture(maskImage(shape)) };
    const baseColor: Rgb = dice.chance(0.6)
      ? [dice.between(0.04, 0.25), dice.between(0.15, 0.4), 0.04]
      : randomAlbedo(dice);
    return this.#builder.material({
      baseColor,
      roughness: dice.between(0.3, 0.9),
      alphaMode: 'mask',
      doubleSided: true,
      textures,
    });
  }

  /** Any lobe, though most are ordinary diffuse or glossy ones. */
  any(): number {
    const dice = this.#dice;
    const baseColor = randomAlbedo(dice);
    const metal = { metallic: 1, baseColor: scaled(randomTint(dice, 0.7), dice.between(0.55, 0.98)) };
    const absorption = { attenuationColor: randomTint(dice), attenuationDistance: dice.logBetween(0.2, 3) };
    const glass = { ...GLASS, ...absorption, ior: dice.between(1.3, 1.8) };
    const [values, textureChance] = dice.weighted<[Values, number]>([
      [34, [{ baseColor, roughness: dice.between(0.55, 1) }, 0.6]],
      [24, [{ baseColor, roughness: dice.between(0.08, 0.5) }, 0.5]],
      [9, [{ ...metal, roughness: dice.between(0.1, 0.6) }, 0.35]],
      [3, [{ ...metal, roughness: dice.between(0.2, 0.5), anisotropy: dice.between(0.4, 1) }, 0]],
      [5, [{ ...metal, roughness: dice.pick([0, 0, 0.04]) }, 0]],
      [5, [{ ...glass, dispersion: dice.pick([0, 0, 0, 0.6]) }, 0]],
      [2, [{ ...glass, roughness: dice.between(0.08, 0.4) }, 0]],
      [
        2,
        [
          { baseColor: randomTint(dice, 0.5), transmission: 1, roughness: dice.pick([0, 0, 0.3]), doubleSided: true },
          0,
        ],
      ],
      [6, [{ baseColor, clearcoat: 1, clearcoatRoughness: dice.between(0, 0.15) }, 0.5]],
      [4, [{ baseColor, roughness: 1, sheenColor: randomTint(dice), sheenRoughness: dice.between(0.3, 0.8) }, 0.5]],
      [2, [{ ...metal, roughness: 0.2, iridescence: 1, iridescenceThicknessNm: [100, dice.between(250, 700)] }, 0]],
      [1, [{ baseColor, alphaMode: 'blend', alpha: dice.between(0.3, 0.8), doubleSided: true }, 0.3]],
      [3, [{ baseColor, emissive: scaled(randomTint(dice), dice.logBetween(0.5, 12)) }, 0.5]],
    ]);
    return this.#builder.material(this.#textured(values, textureChance));
  }

  #textured(values: Values, probability: number): Values {
    const dice = this.#dice;
    if (!dice.chance(probability)) return values;
    const source = dice.pick(this.#patterns);
    const [repeat, turn] = [dice.logBetween(0.4, 5), dice.pick([0, 0, 90, 45])];
    const tint = values.baseColor ?? randomAlbedo(dice);
    const other = dice.chance(0.35) ? randomAlbedo(dice) : scaled(tint, dice.between(0.15, 0.8));
    const baseColor = this.#builder.texture(colorImage(source, other, tint), repeat, turn);
    const textures: Record<string, typeof baseColor> = values.emissive
      ? { baseColor, emissive: baseColor }
      : { baseColor };
    if (dice.chance(0.35))
      textures.normal = this.#builder.texture(normalImage(source, dice.logBetween(0.5, 5)), repeat, turn);
    if (dice.chance(0.25))
      textures.metallicRoughness = this.#builder.texture(roughnessImage(source, 1, 0.4), repeat, turn);
    return { ...values, baseColor: [1, 1, 1], textures };
  }
}
