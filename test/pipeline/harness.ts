import { onTestFinished } from 'vitest';
import { loadModelFolder } from '../../src/node/model-folder.ts';
import { Renderer } from '../../src/pipeline/renderer.ts';
import { BUILTIN_SCENES } from '../../src/scene/builtin/index.ts';

export const SIZE = { width: 27, height: 19 };

const model = await loadModelFolder('fast');

/** A renderer of a small animated scene, freed when the test ends. */
export async function openRenderer({ device }, settings = {}, change = (scene) => scene) {
  const scene = change(await BUILTIN_SCENES['moving-occluder']());
  const renderer = await Renderer.create({
    device,
    scene,
    model,
    size: SIZE,
    bounces: 2,
    editable: false,
    ...settings,
  });
  onTestFinished(() => renderer.dispose());
  return renderer;
}
