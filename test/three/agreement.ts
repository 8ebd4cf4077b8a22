import * as THREE from 'three';
import { srgbFromLinear } from '../../src/image/srgb.ts';
import { loadSceneFile } from '../../src/node/scene-file.ts';
import { Renderer } from '../../src/pipeline/renderer.ts';
import { studioEnvironment } from '../../src/scene/builtin/studio.ts';
import { framingViewpoint } from '../../src/scene/camera.ts';
import { poseScene } from '../../src/scene/pose.ts';
import { ThreeRenderer } from '../../src/three/index.ts';
import { loadWithThree } from './load-with-three.ts';

/** PSNR as `steadylight compare` defines it. */
export function psnr(a, b) {
  const shown = (value) => srgbFromLinear(value / (1 + value));
  let sum = 0;
  for (let i = 0; i < a.data.length; i++) if (i % 4 < 3) sum += (shown(a.data[i]) - shown(b.data[i])) ** 2;
  return -10 * Math.log10(sum / (0.75 * a.data.length));
}

/** Renders a file through our loader and through three's, with the first clip at `time`, and the view without it. */
export async function renderBothWays(device, path, { side = 32, spp = 4, time = 0.4 } = {}) {
  const settings = { device, size: { width: side, height: side }, method: 'accumulate', spp, bounces: 4 };
  const environment = studioEnvironment();
  const file = await loadSceneFile(path);
  const moment = file.animations.length > 0 ? { animation: 0, time } : {};
  const view = framingViewpoint(file, poseScene(file, moment), 1).camera;
  const renderer = await Renderer.create({ ...settings, scene: file, environment, editable: false });
  renderer.render({ camera: view, ...moment });
  const ours = await renderer.readImage();
  renderer.dispose();

  const gltf = await loadWithThree(path);
  const scene = new THREE.Scene().add(gltf.scene);
  const { data, width, height } = environment.radiance;
  scene.environment = scene.background = new THREE.DataTexture(data, width, height, THREE.RGBAFormat, THREE.FloatType);
  Object.assign(scene.environment, { mapping: THREE.EquirectangularReflectionMapping, flipY: true });
  scene.environmentRotation.y = scene.backgroundRotation.y = Math.PI / 2;
  const camera = new THREE.PerspectiveCamera(THREE.MathUtils.radToDeg(view.projection.yFovRadians), 1, 1e-6);
  camera.applyMatrix4(new THREE.Matrix4().fromArray(view.worldFromView));
  const warnings = [];
  const three = await ThreeRenderer.create({ ...settings, scene, camera, onWarning: (text) => warnings.push(text) });
  // Posed after the build, so that following is tested too.
  const mixer = new THREE.AnimationMixer(gltf.scene);
  if (gltf.animations[0]) mixer.clipAction(gltf.animations[0]).play();
  mixer.update(time);
  await three.renderAsync();
  const theirs = await three.readImage();
  scene.clear();
  three.reset();
  three.render();
  const empty = await three.readImage();
  three.dispose();
  return { ours, theirs, empty, warnings };
}
