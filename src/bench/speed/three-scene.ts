// Our scene as three.js objects, so that the peer traces the very same triangles, materials, lights and camera.
import {
  BufferAttribute,
  BufferGeometry,
  ClampToEdgeWrapping,
  Color,
  DataTexture,
  DataUtils,
  DirectionalLight,
  DoubleSide,
  EquirectangularReflectionMapping,
  FrontSide,
  HalfFloatType,
  LinearFilter,
  Matrix4,
  Mesh,
  MeshPhysicalMaterial,
  MirroredRepeatWrapping,
  NearestFilter,
  NoColorSpace,
  type Object3D,
  OrthographicCamera,
  PerspectiveCamera,
  PointLight,
  RepeatWrapping,
  RGBAFormat,
  SpotLight,
  SRGBColorSpace,
  Scene as ThreeScene,
  Vector2,
} from 'three/webgpu';
import type { Material, TextureRef, TextureSlot } from '../../scene/material.ts';
import { poseScene, worldFromNode } from '../../scene/pose.ts';
import { isDeformed, worldPositions } from '../../scene/posed-vertices.ts';
import type { Camera, Environment, Light, Primitive, Scene } from '../../scene/scene.ts';

const WRAPPING = { repeat: RepeatWrapping, clamp: ClampToEdgeWrapping, mirror: MirroredRepeatWrapping };
const SRGB_SLOTS: readonly string[] = ['baseColor', 'emissive', 'specularColor', 'sheenColor'];
/** three's maps for the slots that it names otherwise. */
const RENAMED_MAPS: Partial<Record<TextureSlot, string[]>> = {
  baseColor: ['map'],
  metallicRoughness: ['metalnessMap', 'roughnessMap'],
  specular: ['specularIntensityMap'],
};
/** The peer's rays start on the near plane and ignore the far one, which only has to keep the matrix invertible. */
const NEAR = 1e-3;
const FAR = 1e3;

/** At rest, with a mesh for each object, as three's own glTF loader would arrange it. */
export function threeScene(scene: Scene, environment: Environment): ThreeScene {
  const pose = poseScene(scene);
  const images = scene.images.map(({ data, width, height }) => new DataTexture(data, width, height));
  const materials = scene.materials.map((material) => materialOf(material, images));
  const geometries = scene.primitives.map(geometryOf);
  const root = new ThreeScene();
  for (const object of scene.objects) {
    const primitive = scene.primitives[object.primitive];
    const material = materials[object.material].clone();
    material.vertexColors = primitive.colors !== undefined;
    const mesh = isDeformed(scene, object)
      ? new Mesh(
          geometryOf({ ...primitive, positions: worldPositions(scene, pose, object), normals: undefined }),
          material,
        )
      : placed(new Mesh(geometries[object.primitive], material), worldFromNode(pose, object.node));
    root.add(mesh);
  }
  for (const light of scene.lights) root.add(placed(lightOf(light), worldFromNode(pose, light.node)));
  root.environment = root.background = panoramaOf(environment);
  root.environmentIntensity = root.backgroundIntensity = environment.intensity ?? 1;
  // three puts the middle of a panorama at +x, and we put it at -z.
  root.environmentRotation.y = root.backgroundRotation.y = (environment.rotation ?? 0) + Math.PI / 2;
  return root;
}

export function threeCamera(
  { projection, worldFromView, near }: Camera,
  aspect: number,
): PerspectiveCamera | OrthographicCamera {
  const nearest = near || NEAR;
  if (projection.type === 'perspective') {
    return placed(new PerspectiveCamera((projection.yFovRadians * 180) / Math.PI, aspect, nearest, FAR), worldFromView);
  }
  const [right, top] = [projection.halfHeight * aspect, projection.halfHeight];
  return placed(new OrthographicCamera(-right, right, top, -top, nearest, FAR), worldFromView);
}

function placed<T extends Object3D>(object: T, matrix: Float32Array): T {
  object.matrixAutoUpdate = false;
  object.matrix = new Matrix4().fromArray(matrix);
  object.matrixWorldNeedsUpdate = true;
  return object;
}

function geometryOf({ indices, positions, normals, tangents, colors, uvSets }: Primitive): BufferGeometry {
  // The peer's tree builder reorders the indices in place.
  const geometry = new BufferGeometry().setIndex(new BufferAttribute(indices.slice(), 1));
  const attributes = {
    position: positions,
    normal: normals,
    tangent: tangents,
    color: colors,
    uv: uvSets[0],
    uv1: uvSets[1],
  };
  for (const [name, values] of Object.entries(attributes)) {
    if (values) geometry.setAttribute(name, new BufferAttribute(values, (3 * values.length) / positions.length));
  }
  return geometry;
}

function materialOf(material: Material, images: readonly DataTexture[]): MeshPhysicalMaterial {
  const { ior, roughness, transmission, dispersion, clearcoat, clearcoatRoughness, sheenRoughness } = material;
  const { iridescence, anisotropy, anisotropyRotation, attenuationDistance, alphaMode } = material;
  const maps = Object.entries(material.textures).flatMap(([slot, reference]) => {
    const texture = textureOf(images[reference.image], reference, SRGB_SLOTS.includes(slot));
    return (RENAMED_MAPS[slot as TextureSlot] ?? [`${slot}Map`]).map((name) => [name, texture]);
  });
  return new MeshPhysicalMaterial({
    ...{ ior, roughness, transmission, dispersion, clearcoat, clearcoatRoughness, sheenRoughness },
    ...{ iridescence, anisotropy, anisotropyRotation },
    ...(material.isVolume && { thickness: 1, attenuationDistance }),
    ...Object.fromEntries(maps),
    color: new Color(...material.baseColor),
    opacity: alphaMode === 'opaque' ? 1 : material.alpha,
    transparent: alphaMode === 'blend',
    alphaTest: alphaMode === 'mask' ? material.alphaCutoff : 0,
    side: material.doubleSided ? DoubleSide : FrontSide,
    metalness: material.metallic,
    normalScale: new Vector2().setScalar(material.normalScale),
    emissive: new Color(...material.emissive),
    specularIntensity: material.specular,
    specularColor: new Color(...material.specularColor),
    attenuationColor: new Color(...material.attenuationColor),
    clearcoatNormalScale: new Vector2().setScalar(material.clearcoatNormalScale),
    sheen: Number(material.sheenColor.some((value) => value > 0)),
    sheenColor: new Color(...material.sheenColor),
    iridescenceIOR: material.iridescenceIor,
    iridescenceThicknessMinimum: material.iridescenceThicknessNm[0],
    iridescenceThicknessMaximum: material.iridescenceThicknessNm[1],
  });
}

function textureOf(image: DataTexture, { uvSet, wrap, nearest, transform }: TextureRef, isSrgb: boolean): DataTexture {
  const [a, b, c, d, e, f] = transform;
  const texture = image.clone();
  texture.colorSpace = isSrgb ? SRGBColorSpace : NoColorSpace;
  texture.channel = uvSet;
  texture.wrapS = WRAPPING[wrap[0]];
  texture.wrapT = WRAPPING[wrap[1]];
  texture.minFilter = texture.magFilter = nearest ? NearestFilter : LinearFilter;
  texture.matrixAutoUpdate = false;
  texture.matrix.set(a, c, e, b, d, f, 0, 0, 1);
  return texture;
}

function lightOf({ type, color, intensity, range, innerConeAngle, outerConeAngle }: Light): Object3D {
  const tint = new Color(...color);
  const distance = Number.isFinite(range) ? range : 0;
  if (type === 'point') return new PointLight(tint, intensity, distance);
  const light =
    type === 'spot'
      ? new SpotLight(tint, intensity, distance, outerConeAngle, 1 - innerConeAngle / outerConeAngle)
      : new DirectionalLight(tint, intensity);
  light.target.position.set(0, 0, -1);
  return light.add(light.target);
}

function panoramaOf({ radiance }: Environment): DataTexture {
  const isImage = 'data' in radiance;
  // The peer samples a panorama by its texels, so a uniform sky needs enough of them to be sampled evenly.
  const { width, height } = isImage ? radiance : { width: 64, height: 32 };
  const data = new Float32Array(4 * width * height);
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      const from = 4 * ((height - 1 - y) * width + x);
      data.set(isImage ? radiance.data.subarray(from, from + 4) : [...radiance, 1], 4 * (y * width + x));
    }
  }
  const halves = Uint16Array.from(data, DataUtils.toHalfFloat);
  const texture = new DataTexture(halves, width, height, RGBAFormat, HalfFloatType, EquirectangularReflectionMapping);
  texture.needsUpdate = true;
  return texture;
}
