// Runs in Chromium.
import * as THREE from 'three';
import { RectAreaLightUniformsLib } from 'three/addons/lights/RectAreaLightUniformsLib.js';
import * as OLDER from 'three-r178';
import { lookOf } from '../../src/three/look.ts';
import { readLinearImage, skyOf } from '../../src/three/panorama.ts';
import { buildCase, CASE_NAMES, panorama, SIZE } from './cases.ts';

const warn = (_, problem) => {
  throw new Error(problem);
};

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
  const read = Object.entries(textures).map(([kind, map]) => {
    map.colorSpace = THREE.SRGBColorSpace;
    const [{ image: recipe, sampling }] = lookOf(new THREE.MeshBasicMaterial({ map }), warn).maps;
    return [kind, { bytes: [...recipe.make(warn).data], transform: sampling.transform }];
  });
  return Object.fromEntries(read);
};

/** How far each kind of render target is, at worst, from the panorama that was drawn into it. */
window.readTargets = () => {
  const source = panorama();
  const expected = skyOf(readLinearImage(source, warn));
  const errorOf = (draw, renderer) => {
    const sky = skyOf(readLinearImage(draw(renderer).texture, warn, renderer));
    const [a, b] = [new Float32Array(4), new Float32Array(4)];
    const errors = Array.from({ length: 200 }, (_, i) => {
      const direction = new THREE.Vector3().setFromSphericalCoords(1, Math.acos(i / 110 - 0.9), 2.4 * i);
      sky(...direction, a);
      expected(...direction, b);
      return Math.hypot(...a.map((value, c) => value - b[c]));
    });
    return Math.max(...errors);
  };
  const [renderer, older] = [new THREE.WebGLRenderer(), new OLDER.WebGLRenderer()];
  const sky = Object.assign(new OLDER.Scene(), { background: source });
  return {
    cube: errorOf((by) => new THREE.WebGLCubeRenderTarget(32).fromEquirectangularTexture(by, source), renderer),
    prefiltered: errorOf((by) => new THREE.PMREMGenerator(by).fromEquirectangular(source), renderer),
    atlas: errorOf((by) => new OLDER.PMREMGenerator(by).fromScene(sky, 0, 0.1, 100, { size: 32 }), older),
  };
};

/** The bytes of a DXT1 map of one block, whose rows have the colours that `rows` picks from red and blue. */
window.readBlocks = (rows) => {
  const data = Uint8Array.of(0x00, 0xf8, 0x1f, 0x00, ...rows.map((row) => 0x55 * row));
  const map = new THREE.CompressedTexture([{ data, width: 4, height: 4 }], 4, 4, THREE.RGB_S3TC_DXT1_Format);
  Object.assign(map, { colorSpace: THREE.SRGBColorSpace, needsUpdate: true });
  return [...lookOf(new THREE.MeshBasicMaterial({ map }), warn).maps[0].image.make(warn).data];
};
