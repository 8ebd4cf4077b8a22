import type { Primitive, Vector3 } from '../scene.ts';
import type { Dice } from './dice.ts';
import { cross, moved, normalized, scaled } from './maths.ts';
import { Mesh } from './mesh.ts';
import { tubeRows } from './shapes.ts';

export interface Plant {
  readonly wood: Primitive;
  readonly leaves: Primitive;
}

/** A pointed leaf, folded along its rib. */
function addLeaf(mesh: Mesh, dice: Dice, base: Vector3, direction: Vector3, length: number): void {
  const side = normalized(cross(direction, dice.direction()));
  const fold = scaled(cross(side, direction), 0.07 * length);
  const tip = moved(base, direction, length);
  for (const half of [-0.19, 0.19]) {
    const edge = (along: number): Vector3 =>
      moved(moved(moved(base, direction, along * length), side, half * length), fold);
    mesh.polygon([base, edge(0.3), edge(0.62), tip]);
  }
}

/** Cut branches that arch out from the origin, as from a vase's mouth. */
export function branches(dice: Dice, count: number, height: number): Plant {
  const [wood, leaves] = [new Mesh(), new Mesh()];
  for (let branch = 0; branch < count; branch++) {
    const [x, , z] = scaled(dice.direction(), 0.6 * height);
    const rise = height * dice.between(0.65, 1);
    const path = (t: number): Vector3 => [x * t * t, rise * t * (1.25 - 0.25 * t), z * t * t];
    wood.sheet(tubeRows(path, 0.004, 10, 5));
    for (let t = 0.35; t <= 1; t += 0.032) {
      addLeaf(leaves, dice, path(t), normalized(moved(dice.direction(), [0, 0.7, 0])), dice.between(0.08, 0.13));
    }
  }
  return { wood: wood.build(), leaves: leaves.build() };
}

/** A slender tree with a round crown, standing on the origin. */
export function smallTree(dice: Dice, height: number, crownRadius: number): Plant {
  const [wood, leaves] = [new Mesh(), new Mesh()];
  const crown: Vector3 = [0, height - crownRadius, 0];
  wood.sheet(tubeRows((t) => [0.03 * Math.sin(7 * t), t * crown[1], 0.02 * Math.sin(5 * t)], 0.022, 8, 6));
  for (let leaf = 0; leaf < 400; leaf++) {
    const outward = dice.direction();
    const base = moved(crown, outward, crownRadius * dice.between(0.3, 0.9));
    addLeaf(leaves, dice, base, normalized(moved(outward, dice.direction(), 0.9)), dice.between(0.11, 0.17));
  }
  return { wood: wood.build(), leaves: leaves.build() };
}
