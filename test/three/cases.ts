// Scenes in which a rasteriser is right too: nothing casts a shadow on anything else, and no light bounces.
import * as THREE from 'three';

export const SIZE = { width: 48, height: 32 };

/** Smooth, and like no turn or mirror image of itself. */
function pattern(values = {}, texel = (u, v) => [40 + 200 * u, 30 + 200 * v * v, 220 - 150 * u * v, 255]) {
  const data = Uint8Array.from({ length: 4096 }, (_, i) => texel(((i >> 2) % 32) / 31, (i >> 7) / 31)[i % 4]);
  const texture = new THREE.DataTexture(data, 32, 32);
  return Object.assign(
    texture,
    { magFilter: THREE.LinearFilter, minFilter: THREE.LinearFilter, needsUpdate: true },
    values,
  );
}

export const panorama = (values) =>
  pattern({ mapping: THREE.EquirectangularReflectionMapping, ...values }, (u, v) => [
    128 + 100 * Math.sin(2 * Math.PI * u) * Math.sin(Math.PI * v),
    30 + 200 * v,
    128 + 100 * Math.cos(2 * Math.PI * u) * Math.sin(Math.PI * v),
    255,
  ]);

function cube() {
  const faces = [0, 1, 2, 3, 4, 5].map((face) =>
    pattern({}, (u, v) => [80 + 100 * u, 80 + 100 * v, 100 + 10 * face, 255]),
  );
  return Object.assign(new THREE.CubeTexture(faces), { needsUpdate: true });
}

const wall = (material, geometry = new THREE.PlaneGeometry(4, 3)) => new THREE.Mesh(geometry, material);
const basic = (values) => new THREE.MeshBasicMaterial(values);
const matte = (values) => new THREE.MeshLambertMaterial({ color: 0xccbbaa, ...values });
const tilts = (values) => pattern(values, (u, v) => [100 + 80 * u, 80 + 110 * v, 230, 255]);
const turned = { rotation: 0.6, center: new THREE.Vector2(0.4, 0.5), repeat: new THREE.Vector2(1.5, -1.2) };
const mirrored = { wrapS: THREE.MirroredRepeatWrapping, wrapT: THREE.MirroredRepeatWrapping };

function at(object, ...position) {
  object.position.set(...position);
  return object;
}
const sun = (z = 2) => at(new THREE.DirectionalLight(0xffeedd, 3), 1, 2, z);

function mirror(scene, environment) {
  scene.environment = environment;
  return [wall(new THREE.MeshStandardMaterial({ metalness: 1, roughness: 0 }))];
}

function toned(toneMapping) {
  return (scene, view) => {
    Object.assign(view, { toneMapping, toneMappingExposure: 1.7 });
    scene.background = new THREE.Color(0x88ccee);
    return [wall(basic({ map: pattern() }))];
  };
}

/** Each sets up the scene, and gives its objects. */
const CASES = {
  'an sRGB map, flipped and turned': () => [
    wall(basic({ map: pattern({ colorSpace: THREE.SRGBColorSpace, flipY: true, ...turned, ...mirrored }) })),
  ],
  'a linear map on the second UV channel': () => {
    const geometry = new THREE.PlaneGeometry(4, 3);
    geometry.setAttribute('uv1', new THREE.Float32BufferAttribute([1, 1, 1, 0, 0, 1, 0, 0], 2));
    return [wall(basic({ map: pattern({ channel: 1 }) }), geometry)];
  },
  'a tiled map with an alpha map': () => {
    const map = pattern({ repeat: new THREE.Vector2(2, 2), ...mirrored });
    return [wall(basic({ map, alphaMap: pattern({ flipY: true }), alphaTest: 0.4 }))];
  },
  'a normal map without tangents': () => [
    wall(matte({ normalMap: tilts({ flipY: true, ...turned, ...mirrored }) })),
    sun(),
  ],
  'a normal map with tangents and a negative scale': () => {
    const mesh = wall(matte({ normalMap: tilts(), normalScale: new THREE.Vector2(1.5, -1.5) }));
    mesh.geometry.computeTangents();
    return [mesh, sun()];
  },
  'a normal map of two channels': () => {
    const normalMap = tilts({ format: THREE.RGFormat });
    normalMap.image.data = normalMap.image.data.filter((_, i) => i % 4 < 2);
    return [wall(matte({ normalMap })), sun()];
  },
  'a back side': () => [wall(matte({ side: THREE.BackSide })).rotateY(3), sun()],
  'a bump map at a texel a pixel': () => {
    const bumpMap = pattern({ flipY: true }, (u, v) => [62 * u + 186 * v, 0, 0, 255]);
    const camera = at(new THREE.OrthographicCamera(-3, 3, 2, -2), 0, 0, 5);
    return [wall(matte({ bumpMap, bumpScale: 20 }), new THREE.PlaneGeometry(4, 4)), sun(), camera];
  },
  'a point light': () => [wall(matte()), at(new THREE.PointLight(0xffeecc, 5), 0.7, 0.3, 1.5)],
  'a spot light': () => {
    const light = at(new THREE.SpotLight(0xccddff, 20, 0, 0.35), 0.5, 0.5, 3);
    return [wall(matte()), light, at(light.target, -0.6, 0.2, 0)];
  },
  'a rectangular light': () => [
    wall(new THREE.MeshPhysicalMaterial({ specularIntensity: 0 })),
    at(new THREE.RectAreaLight(0xffddcc, 4, 1.2, 0.5), 0.5, 0.2, 1.5).rotateY(0.3),
  ],
  'ambient and hemisphere lights': () => [
    wall(matte()).rotateX(-0.7),
    new THREE.AmbientLight(0xff8844, 0.7),
    new THREE.HemisphereLight(0x4488ff, 0x44ff44, 2),
  ],
  'vertex and instance colours': () => {
    const geometry = new THREE.PlaneGeometry(1.5, 3);
    geometry.setAttribute('color', new THREE.Float32BufferAttribute([1, 1, 0, 1, 0.2, 1, 0.3, 1, 1, 1, 1, 1], 3));
    const mesh = new THREE.InstancedMesh(geometry, basic({ vertexColors: true }), 2);
    for (const [i, color] of [0xff8080, 0x80c0ff].entries()) {
      mesh.setMatrixAt(i, new THREE.Matrix4().setPosition(2 * i - 1, 0, 0));
      mesh.setColorAt(i, new THREE.Color(color));
    }
    return [mesh];
  },
  'an orthographic camera, zoomed and off centre, with a negative near': () => {
    const camera = Object.assign(new THREE.OrthographicCamera(-2, 7, 2, -4, -10), { zoom: 1.3 });
    camera.updateProjectionMatrix();
    return [at(wall(basic({ map: pattern() })), 1, 0, 3), camera];
  },
  'a turned environment': (scene) => {
    scene.environmentRotation.y = 1;
    scene.environmentIntensity = 0.7;
    return mirror(scene, panorama({ colorSpace: THREE.SRGBColorSpace }));
  },
  'a tilted environment that is also the background': (scene) => {
    scene.environmentRotation.set(1, 0.5, 0.3);
    scene.backgroundRotation.copy(scene.environmentRotation);
    scene.background = panorama({ flipY: true });
    return mirror(scene, scene.background);
  },
  'an ambient light, which does not brighten the background': (scene) => {
    scene.background = scene.environment = panorama();
    return [new THREE.AmbientLight(0xffffff, 2)];
  },
  'a blurred background': (scene) => {
    Object.assign(scene, { background: panorama(), backgroundBlurriness: 0.2 });
    return [];
  },
  'a background with its own turn and intensity': (scene) => {
    Object.assign(scene, { background: panorama(), backgroundIntensity: 0.5 }).backgroundRotation.set(0.4, 2, 0);
    return [];
  },
  ...Object.fromEntries(
    [0.6, 3.7].map((angle) => [
      `a cube background turned by ${angle}`,
      (scene, _, camera) => {
        Object.assign(scene, { background: cube() }).backgroundRotation.set(0.7, angle, 0.1);
        Object.assign(camera, { fov: 110 }).updateProjectionMatrix();
        return [];
      },
    ]),
  ),
  'a flat background': (scene) => {
    scene.background = pattern({ colorSpace: THREE.SRGBColorSpace, ...turned, ...mirrored });
    return [];
  },
  'no tone mapping': toned(THREE.NoToneMapping),
  'Reinhard tone mapping': toned(THREE.ReinhardToneMapping),
  'ACES tone mapping': toned(THREE.ACESFilmicToneMapping),
  'neutral tone mapping': toned(THREE.NeutralToneMapping),
};

export const CASE_NAMES = Object.keys(CASES);

/** Gives the scene and camera, and the renderer's properties. */
export function buildCase(name) {
  const scene = new THREE.Scene();
  const view = { toneMapping: THREE.NoToneMapping, toneMappingExposure: 1 };
  const usual = at(new THREE.PerspectiveCamera(40, SIZE.width / SIZE.height), 0.5, 0.4, 5);
  usual.lookAt(0, 0, 0);
  const objects = CASES[name](scene, view, usual);
  for (const object of objects) scene.add(object);
  return { scene, camera: objects.find((object) => object.isCamera) ?? usual, ...view };
}
