import { sum } from '../../metrics/spread.ts';
import { loadEnvironment } from '../../node/environment-file.ts';
import { loadNamedScene } from '../../node/named-scene.ts';
import { Renderer } from '../../pipeline/renderer.ts';
import { studioEnvironment } from '../../scene/builtin/studio.ts';
import type { Environment, Scene } from '../../scene/scene.ts';
import { type SceneChoice, sceneName } from './options.ts';

export interface LitScene {
  readonly name: string;
  readonly scene: Scene;
  readonly environment: Environment;
}

export async function loadLitScene(choice: SceneChoice): Promise<LitScene> {
  const scene = await loadNamedScene(choice.source);
  const named = choice.environment === undefined ? undefined : await loadEnvironment(choice.environment);
  return { name: sceneName(choice), scene, environment: named ?? scene.environment ?? studioEnvironment() };
}

/** The scene on the GPU, with a view of one pixel. What is measured is a further view of it. */
export function stageScene(device: GPUDevice, { scene, environment }: LitScene): Promise<Renderer> {
  const size = { width: 1, height: 1 };
  return Renderer.create({ device, scene, environment, size, method: 'accumulate', editable: false });
}

/** Instances count each time that they are drawn. */
export function triangleCount({ objects, primitives }: Scene): number {
  return sum(objects.map(({ primitive }) => primitives[primitive].indices.length / 3));
}
