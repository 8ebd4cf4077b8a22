import * as THREE from 'three';

const SOFTBOXES = [
  { towards: new THREE.Vector3(-0.4, 0.9, 0.4).normalize(), radians: 0.36, radiance: 6 },
  { towards: new THREE.Vector3(0.9, 0.45, 0.3).normalize(), radians: 0.4, radiance: 2 },
  { towards: new THREE.Vector3(0.2, 0.7, -0.8).normalize(), radians: 0.3, radiance: 4 },
];

/** A grey room with three round lights, in place of a panorama from `HDRLoader`. */
export function studioPanorama(): THREE.Texture {
  const [width, height] = [256, 128];
  const data = new Float32Array(4 * width * height);
  const direction = new THREE.Vector3();
  for (let texel = 0; texel < width * height; texel++) {
    const [u, v] = [((texel % width) + 0.5) / width, (Math.floor(texel / width) + 0.5) / height];
    direction.setFromSphericalCoords(1, Math.PI * (1 - v), Math.PI * (1.5 - 2 * u));
    let radiance = 0.5 + 0.1 * direction.y;
    for (const { towards, radians, radiance: peak } of SOFTBOXES) {
      radiance += peak * (1 - THREE.MathUtils.smoothstep(direction.angleTo(towards), 0.8 * radians, radians));
    }
    data.set([radiance, 0.98 * radiance, 0.95 * radiance, 1], 4 * texel);
  }
  const texture = new THREE.DataTexture(data, width, height, THREE.RGBAFormat, THREE.FloatType);
  texture.mapping = THREE.EquirectangularReflectionMapping;
  return texture;
}
