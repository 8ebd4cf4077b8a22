export { type CompareOptions, type Comparison, compareFiles } from './compare-files.ts';
export { createNodeDevice } from './device.ts';
export { loadEnvironment } from './environment-file.ts';
export { readImageFile, readPngFile, writeImageFile } from './image-file.ts';
export { loadModelFolder } from './model-folder.ts';
export { loadSceneFile, type SceneFileOptions } from './scene-file.ts';
