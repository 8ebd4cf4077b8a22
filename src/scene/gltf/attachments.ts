import type { Camera as GltfCamera } from '@gltf-transform/core';
import type { Light as GltfLight } from '@gltf-transform/extensions';
import type { Light, Projection, SceneCamera } from '../scene.ts';
import { isFiniteList } from './accessor.ts';
import type { GltfFile } from './document.ts';
import type { Hierarchy, PlacedNode } from './nodes.ts';
import { badScene } from './source.ts';

const LIGHT_TYPES: readonly string[] = ['directional', 'point', 'spot'];

/** In the order of the file's cameras. A camera that several nodes hold is listed for each. */
export function readCameras({ document }: GltfFile, hierarchy: Hierarchy): SceneCamera[] {
  const order = new Map(
    document
      .getRoot()
      .listCameras()
      .map((camera, index) => [camera, index]),
  );
  return attached(hierarchy, ({ source }) => source.getCamera())
    .sort(([a], [b]) => (order.get(a) ?? 0) - (order.get(b) ?? 0))
    .map(([camera, { source, index, where }]) => ({
      name: camera.getName() || source.getName(),
      node: index,
      projection: readProjection(camera, where),
      near: Number.isFinite(camera.getZNear()) ? Math.max(camera.getZNear(), 0) : 0,
    }));
}

export function readLights(hierarchy: Hierarchy): Light[] {
  const lights = attached(hierarchy, ({ source }) => source.getExtension<GltfLight>('KHR_lights_punctual'));
  return lights.map(([light, { source, index, where }]) => {
    const type = light.getType();
    if (!LIGHT_TYPES.includes(type)) throw badScene(`The light of ${where} has the unknown type "${type}"`);
    const range = light.getRange() || Infinity;
    const numbers = [...light.getColor(), light.getIntensity(), light.getInnerConeAngle(), light.getOuterConeAngle()];
    if (!isFiniteList(numbers, 6) || numbers.some((value) => value < 0) || !(range > 0)) {
      throw badScene(`The light of ${where} has a value that is negative or not a number`);
    }
    return {
      name: light.getName() || source.getName(),
      node: index,
      type,
      color: light.getColor(),
      intensity: light.getIntensity(),
      range,
      innerConeAngle: light.getInnerConeAngle(),
      outerConeAngle: light.getOuterConeAngle(),
    };
  });
}

function attached<Item>({ placed }: Hierarchy, itemOf: (node: PlacedNode) => Item | null): [Item, PlacedNode][] {
  return [...placed.values()].flatMap((node): [Item, PlacedNode][] => {
    const item = node.isInScene && itemOf(node);
    return item ? [[item, node]] : [];
  });
}

function readProjection(camera: GltfCamera, where: string): Projection {
  if (camera.getType() === 'perspective') {
    const yFovRadians = camera.getYFov();
    if (yFovRadians > 0 && yFovRadians < Math.PI) return { type: 'perspective', yFovRadians };
    throw badScene(`The camera of ${where} has a yfov of ${yFovRadians}`, 'Give radians between 0 and pi.');
  }
  const halfHeight = Math.abs(camera.getYMag());
  if (halfHeight > 0 && halfHeight < Infinity) return { type: 'orthographic', halfHeight };
  throw badScene(`The camera of ${where} has a ymag of ${camera.getYMag()}`, 'Give a positive number.');
}
