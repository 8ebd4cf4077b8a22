// Runs in Chromium.
import * as THREE from 'three';
import { RectAreaLightUniformsLib } from 'three/addons/lights/RectAreaLightUniformsLib.js';
import { lookOf } from '../../src/three/look.ts';
import { buildCase, CASE_NAMES, SIZE } from './cases.ts';

/** What three's own renderer makes of each case, top row first. */
window.rasterize = () => {
  RectAreaLightUniformsLib.init();
  const renderer = new THREE.WebGLRenderer({ antialias: true });
  renderer.setSize(SIZE.width, SIZE.height);
  const copy = new OffscreenCanvas(SIZE.width, SIZE.height).getContext('2d');
  const pictures = CASE_NAMES.map((name) => {
    const { scene, camera, ...view } = buildCase(name);
    Object.assign(renderer, view).render(scene, camera);
    copy.drawImage(renderer.domElement, 0, 0);
    return [name, [...copy.getImageData(0, 0, SIZE.width, SIZE.height).data]];
  });
  return Object.fromEntries(pictures);
};

/** The bytes and the transform that one PNG gives as each kind of texture. */
window.readTextures = async (url) => {
  const image = await new THREE.TextureLoader().loadAsync(url);
  image.image.width = 50;
  const bitmap = await new THREE.ImageBitmapLoader().loadAsync(url);
  const canvas = Object.assign(document.createElement('canvas'), { width: bitmap.width, height: bitmap.height });
  canvas.getContext('2d').drawImage(bitmap, 0, 0);
  const textures = { image, bitmap: new THREE.CanvasTexture(bitmap), canvas: new THREE.CanvasTexture(canvas) };
  const warn = (_, problem) => reportError(new Error(problem));
  const read = Object.entries(textures).map(([kind, map]) => {
    map.colorSpace = THREE.SRGBColorSpace;
    const [{ image: recipe, sampling }] = lookOf(new THREE.MeshBasicMaterial({ map }), warn).maps;
    return [kind, { bytes: [...recipe.make(warn).data], transform: sampling.transform }];
  });
  return Object.fromEntries(read);
};
