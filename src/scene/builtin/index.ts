import type { Scene } from '../scene.ts';

export const DEFAULT_SCENE = 'showcase';

/** Scenes made in code, each with a camera and an environment. The code is loaded when a scene is asked for. */
export const BUILTIN_SCENES: Readonly<Record<string, () => Promise<Scene>>> = {
  showcase: async () => (await import('./showcase.ts')).showcase(),
  cornell: async () => (await import('./cornell.ts')).cornellBox(),
  'moving-occluder': async () => (await import('./stress.ts')).movingOccluder(),
  'fast-emitter': async () => (await import('./stress.ts')).fastEmitter(),
  'light-switch': async () => (await import('./stress.ts')).lightSwitch(),
  'thin-lines': async () => (await import('./stress.ts')).thinLines(),
  'moire-floor': async () => (await import('./stress.ts')).moireFloor(),
  'moving-mirror': async () => (await import('./stress.ts')).movingMirror(),
  'camera-cut': async () => (await import('./stress.ts')).cameraCut(),
};
