import type { Matrix4, RectAreaLight, SpotLight, Light as ThreeLight, Vector3 } from 'three';
import { positive, unit } from '../scene/factor-limits.ts';
import { DEFAULT_MATERIAL, type Rgb } from '../scene/material.ts';
import type { Light, Primitive } from '../scene/scene.ts';
import type { Look } from './look.ts';
import { NO_TINT, type Slot } from './material-table.ts';
import type { Mirror, Stage } from './stage.ts';
import { Watch } from './watch.ts';

type PunctualLight = ThreeLight &
  Partial<Pick<SpotLight, 'isSpotLight' | 'target' | 'distance' | 'decay' | 'angle' | 'penumbra' | 'map'>>;

/** One unit a side, facing -z. */
const RECTANGLE: Promise<Primitive> = Promise.resolve({
  indices: Uint32Array.of(0, 2, 1, 0, 3, 2),
  positions: Float32Array.of(-0.5, -0.5, 0, 0.5, -0.5, 0, 0.5, 0.5, 0, -0.5, 0.5, 0),
  uvSets: [],
  morphTargets: [],
});

/** Colour times intensity. Light cannot be taken away, so what is negative counts as 0. */
export function outputOf({ color, intensity }: Pick<ThreeLight, 'color' | 'intensity'>): Rgb {
  return [positive(color.r * intensity), positive(color.g * intensity), positive(color.b * intensity)];
}

/** A point, spot or directional light. three's candelas and lux are our units too. */
export class PunctualMirror implements Mirror {
  readonly triangles = 0;
  readonly #stage: Stage;
  readonly #source: PunctualLight;
  readonly #node: number;
  readonly #index: number;
  readonly #watch = new Watch();
  readonly #frame: Matrix4;
  readonly #from: Vector3;
  readonly #to: Vector3;

  constructor(stage: Stage, source: PunctualLight) {
    this.#stage = stage;
    this.#source = source;
    this.#node = stage.poses.addNodes(1);
    this.#index = stage.lights.push(this.#convert()) - 1;
    this.#frame = source.matrixWorld.clone();
    this.#from = source.position.clone();
    this.#to = source.position.clone();
  }

  update(): boolean {
    const { poses, lightEdits } = this.#stage;
    const { color, intensity, distance, decay, angle, penumbra, map, matrixWorld, target, up } = this.#source;
    this.#watch.color(color);
    for (const value of [intensity, distance, decay, angle, penumbra]) this.#watch.number(value);
    this.#watch.thing(map);
    if (this.#watch.hasChanged()) lightEdits.set(this.#index, this.#convert());

    this.#frame.identity().setPosition(this.#from.setFromMatrixPosition(matrixWorld));
    if (target) this.#frame.lookAt(this.#from, this.#to.setFromMatrixPosition(target.matrixWorld), up);
    poses.show(this.#node, poses.place(this.#node, this.#frame.elements));
    return true;
  }

  hide(): void {
    this.#stage.poses.show(this.#node, false);
  }

  #convert(): Light {
    const source = this.#source;
    const { name, distance = 0, decay = 2, angle = 0, penumbra = 0 } = source;
    const { warn } = this.#stage.sources;
    if (decay !== 2) warn(source, 'decay is taken as 2, the inverse square. Set the intensity to suit.');
    if (source.map) warn(source, "a spot light's map is ignored.");
    return {
      name,
      node: this.#node,
      type: source.isSpotLight ? 'spot' : source.target ? 'directional' : 'point',
      color: outputOf(source),
      intensity: 1,
      range: distance > 0 ? distance : Infinity,
      innerConeAngle: angle * (1 - unit(penumbra)),
      outerConeAngle: angle,
    };
  }
}

/** An emissive rectangle that the camera does not see. three's nits are its radiance. */
export class RectangleMirror implements Mirror {
  readonly triangles = 2;
  readonly #stage: Stage;
  readonly #source: RectAreaLight;
  readonly #node: number;
  readonly #object: number;
  readonly #watch = new Watch();
  readonly #frame: Matrix4;
  readonly #size: Vector3;
  readonly #glow: { current: Look };
  #slot: Slot | undefined;

  constructor(stage: Stage, source: RectAreaLight) {
    this.#stage = stage;
    this.#source = source;
    this.#node = stage.poses.addNodes(1);
    this.#object = stage.addObject(this.#node, RECTANGLE);
    this.#frame = source.matrixWorld.clone();
    this.#size = source.scale.clone();
    this.#glow = { current: glowOf(source) };
    stage.movingNodes.add(this.#node);
  }

  update(): boolean {
    const { poses, materials } = this.#stage;
    const { color, intensity, width, height, matrixWorld } = this.#source;
    this.#watch.color(color);
    this.#watch.number(intensity);
    if (this.#watch.hasChanged()) {
      this.#glow.current = glowOf(this.#source);
      this.#slot = materials.take(this.#glow, NO_TINT, this.#slot) as Slot;
      this.#stage.setMaterial(this.#object, this.#slot.index);
    }
    // As in three, the light's scale does not change its size.
    this.#frame
      .extractRotation(matrixWorld)
      .scale(this.#size.set(width, height, 1))
      .copyPosition(matrixWorld);
    // A light that is off must not cast a shadow.
    poses.show(this.#node, poses.place(this.#node, this.#frame.elements) && intensity > 0);
    return true;
  }

  hide(): void {
    this.#stage.poses.show(this.#node, false);
  }
}

function glowOf(light: RectAreaLight): Look {
  const black = { baseColor: [0, 0, 0], metallic: 0, specular: 0 } as const;
  return {
    isDrawn: true,
    factors: { ...DEFAULT_MATERIAL, ...black, name: light.name, emissive: outputOf(light), hiddenFromCamera: true },
    maps: [],
    needs: { hasColors: false, isFlat: true, isInsideOut: false, uvChannels: [] },
  };
}
