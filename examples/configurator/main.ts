import { ThreeRenderer } from 'steadylight/three';
import * as THREE from 'three';
import { OrbitControls } from 'three/addons/controls/OrbitControls.js';
import { type Finish, FRAMES, TABLE_TOPS, UPHOLSTERY } from './finishes.ts';
import { buildFurniture } from './furniture.ts';
import { studioPanorama } from './studio.ts';

/** By then the image has settled, and the GPU can rest. */
const FRAMES_AT_REST = 256;
const MOST_PIXELS = 1920 * 1080;

const canvas = document.querySelector('canvas') as HTMLCanvasElement;
const status = document.querySelector('[role=status]') as HTMLElement;
const furniture = buildFurniture();
const scene = new THREE.Scene().add(furniture.root);
scene.environment = studioPanorama();
scene.background = new THREE.Color('#e9e5df');

const camera = new THREE.PerspectiveCamera();
camera.position.set(1.75, 1.25, 2.45);
const controls = new OrbitControls(camera, canvas);
controls.target.set(0.18, 0.38, 0);
Object.assign(controls, { enableDamping: true, minDistance: 1.2, maxDistance: 6, maxPolarAngle: Math.PI / 2 });

let isSettled = false;
controls.addEventListener('change', () => {
  isSettled = false;
});

/** Adds a row of buttons. Choosing only sets three's own properties; the renderer finds out by itself. */
function offer(title: string, finishes: readonly Finish[], apply: (material: Finish['material']) => void): void {
  const fieldset = (document.querySelector('form') as HTMLFormElement).appendChild(document.createElement('fieldset'));
  const chosen = document.createElement('output');
  fieldset.appendChild(document.createElement('legend')).append(title, chosen);
  for (const { name, swatch, material } of finishes) {
    const input = fieldset.appendChild(document.createElement('input'));
    Object.assign(input, { type: 'radio', name: title, title: name }).style.background = swatch;
    input.addEventListener('change', () => {
      chosen.value = name;
      apply(material);
      isSettled = false;
    });
  }
  fieldset.querySelector('input')?.click();
}

function dress(meshes: readonly THREE.Mesh[], material: Finish['material']): void {
  for (const mesh of meshes) mesh.material = material ?? mesh.material;
}

function fitCanvas(): void {
  const { clientWidth: width, clientHeight: height } = canvas;
  const scale = Math.min(devicePixelRatio, Math.sqrt(MOST_PIXELS / (width * height)));
  const size = { width: Math.round(scale * width), height: Math.round(scale * height) };
  if (size.width === canvas.width && size.height === canvas.height) return;
  Object.assign(canvas, size);
  camera.aspect = width / height;
  camera.fov = 27 / Math.min(camera.aspect / 1.2, 1);
  camera.updateProjectionMatrix();
  isSettled = false;
}

offer('Upholstery', UPHOLSTERY, (material) => dress(furniture.cushions, material));
offer('Frame', FRAMES, (material) => dress(furniture.frame, material));
offer('Side table', TABLE_TOPS, (material) => {
  furniture.table.visible = material !== undefined;
  dress([furniture.tableTop], material);
});
fitCanvas();

try {
  const renderer = await ThreeRenderer.create({ scene, camera, canvas, ground: true });
  renderer.toneMapping = THREE.NeutralToneMapping;
  status.textContent = '';
  for (let lastFrame: unknown; ;) {
    await new Promise(requestAnimationFrame);
    fitCanvas();
    controls.update();
    if (isSettled) continue;
    const { stillFrames, isUpdating } = renderer.render();
    isSettled = stillFrames >= FRAMES_AT_REST && !isUpdating;
    // With at most two frames on their way, input does not lag on a slow GPU.
    const frameBefore = lastFrame;
    lastFrame = renderer.device.queue.onSubmittedWorkDone();
    await frameBefore;
  }
} catch (error) {
  status.textContent = (error as Error).message;
}
