import type { GLTF, Node as GltfNode } from '@gltf-transform/core';
import type { InstancedMesh } from '@gltf-transform/extensions';
import { chooseIndex } from '../choose.ts';
import type { SceneNode } from '../scene.ts';
import { floatsOf, isFiniteList } from './accessor.ts';
import type { GltfFile } from './document.ts';
import { badScene, label } from './source.ts';
import { decompose, type Transform } from './transform.ts';

/** One of the file's nodes, and where it went. */
export interface PlacedNode {
  readonly source: GltfNode;
  readonly where: string;
  /** Index into `Scene.nodes`. */
  readonly index: number;
  /** False for a node that is there only because a skin needs it. */
  readonly isInScene: boolean;
  /** The nodes that draw its mesh: itself, or one child for each instance. */
  readonly drawnAt: readonly number[];
}

export interface Hierarchy {
  readonly nodes: readonly SceneNode[];
  readonly placed: ReadonlyMap<GltfNode, PlacedNode>;
}

/** Lists the nodes of the chosen scene, parents first. */
export function readHierarchy(file: GltfFile, choice: number | string | undefined): Hierarchy {
  const definitions = file.json.nodes ?? [];
  const sources = file.document.getRoot().listNodes();
  const parents = new Map(definitions.flatMap(({ children = [] }, parent) => children.map((child) => [child, parent])));
  const nodes: SceneNode[] = [];
  const placed = new Map<GltfNode, PlacedNode>();

  const addTree = (root: number, isInScene: boolean): void => {
    const stack = [{ id: root, parent: -1 }];
    for (let next = stack.pop(); next; next = stack.pop()) {
      const source = sources[next.id];
      if (placed.has(source)) continue;
      const definition = definitions[next.id];
      const where = label('node', next.id, definition.name);
      const index = nodes.length;
      const morphWeights = readMorphWeights(source, where);
      const transform = readTransform(definition, where, file.warnings);
      nodes.push({ name: source.getName(), parent: next.parent, ...transform, morphWeights });
      const drawnAt = readInstances(source, where)?.map(
        (instance, i) =>
          nodes.push({ name: `${source.getName()}[${i}]`, parent: index, ...instance, morphWeights }) - 1,
      );
      placed.set(source, { source, where, index, isInScene, drawnAt: drawnAt ?? [index] });
      for (const child of definition.children?.toReversed() ?? []) stack.push({ id: child, parent: index });
    }
  };

  const allRoots = [...definitions.keys()].filter((id) => !parents.has(id));
  for (const root of sceneRoots(file.json, choice) ?? allRoots) addTree(root, true);
  for (const { joints } of file.json.skins ?? []) {
    for (let id of joints) {
      if (placed.has(sources[id])) continue;
      while (parents.has(id)) id = parents.get(id) as number;
      addTree(id, false);
    }
  }
  return { nodes, placed };
}

/** Undefined for a file without scenes, of which everything is shown. */
function sceneRoots({ scenes = [], scene = 0 }: GLTF.IGLTF, choice: number | string | undefined): number[] | undefined {
  if (scenes.length === 0 && choice === undefined) return undefined;
  const names = scenes.map(({ name = '' }) => ({ name }));
  const chosen = scenes[choice === undefined ? scene : chooseIndex('scene', names, choice)];
  if (!chosen) throw badScene(`The default scene is ${scene}, but there are ${scenes.length}`);
  return chosen.nodes ?? [];
}

function readTransform(definition: GLTF.INode, where: string, warnings: Set<string>): Transform {
  const { matrix, translation = [0, 0, 0], rotation = [0, 0, 0, 1], scale = [1, 1, 1] } = definition;
  if (!matrix) return checkedTransform(translation, rotation, scale, where);
  if (!isFiniteList(matrix, 16)) throw badScene(`The matrix of ${where} is not 16 finite numbers`);
  const { isSheared, ...transform } = decompose(matrix);
  if (isSheared) warnings.add('Some node matrices have shear, which glTF forbids. It was ignored.');
  return transform;
}

function checkedTransform(translation: number[], rotation: number[], scale: number[], where: string): Transform {
  if (!(isFiniteList(translation, 3) && isFiniteList(rotation, 4) && isFiniteList(scale, 3))) {
    throw badScene(`The transform of ${where} is incomplete or not finite`);
  }
  return { translation, rotation, scale } as unknown as Transform;
}

function readMorphWeights(source: GltfNode, where: string): number[] {
  const mesh = source.getMesh();
  if (!mesh) return [];
  const length = mesh.listPrimitives().reduce((most, primitive) => Math.max(most, primitive.listTargets().length), 0);
  const given = source.getWeights().length > 0 ? source.getWeights() : mesh.getWeights();
  const weights = Array.from({ length }, (_, target) => given[target] ?? 0);
  if (!isFiniteList(weights, length)) throw badScene(`The morph weights of ${where} are not finite numbers`);
  return weights;
}

function readInstances(source: GltfNode, where: string): Transform[] | undefined {
  const batch = source.getExtension<InstancedMesh>('EXT_mesh_gpu_instancing');
  const count = batch?.listAttributes()[0]?.getCount();
  if (!batch || count === undefined) return undefined;
  const reader = (semantic: string, standard: number[]): ((instance: number) => number[]) => {
    const accessor = batch.getAttribute(semantic);
    if (!accessor) return () => standard;
    const values = floatsOf(accessor);
    return (instance) => standard.map((_, i) => values[standard.length * instance + i]);
  };
  const translation = reader('TRANSLATION', [0, 0, 0]);
  const rotation = reader('ROTATION', [0, 0, 0, 1]);
  const scale = reader('SCALE', [1, 1, 1]);
  const instance = `an instance of ${where}`;
  return Array.from({ length: count }, (_, i) => checkedTransform(translation(i), rotation(i), scale(i), instance));
}
