import type { AnimationChannel, Camera, Environment, Scene, Vector3 } from '../../scene/scene.ts';
import type { Scaling } from './suite.ts';

interface World {
  readonly scene: Scene;
  readonly environment: Environment;
}

const times = ([x, y, z]: Vector3, factor: number): Vector3 => [x * factor, y * factor, z * factor];

/** The same picture in other units: its radiance is `lights` times as large, whatever `geometry` is. */
export function scaledWorld({ scene, environment }: World, { lights, geometry }: Scaling): World {
  const scaledChannel = (channel: AnimationChannel): AnimationChannel =>
    scene.nodes[channel.node].parent < 0 && (channel.path === 'translation' || channel.path === 'scale')
      ? { ...channel, values: channel.values.map((value) => value * geometry) }
      : channel;
  return {
    environment: { ...environment, intensity: (environment.intensity ?? 1) * lights },
    scene: {
      ...scene,
      nodes: scene.nodes.map((node) =>
        node.parent < 0
          ? { ...node, translation: times(node.translation, geometry), scale: times(node.scale, geometry) }
          : node,
      ),
      animations: scene.animations.map((clip) => ({ ...clip, channels: clip.channels.map(scaledChannel) })),
      materials: scene.materials.map((material) => ({
        ...material,
        emissive: times(material.emissive, lights),
        baseColor: times(material.baseColor, material.unlit ? lights : 1),
        attenuationDistance: material.attenuationDistance * geometry,
      })),
      lights: scene.lights.map((light) => ({
        ...light,
        intensity: light.intensity * lights * (light.type === 'directional' ? 1 : geometry ** 2),
        range: light.range * geometry,
      })),
    },
  };
}

export function scaledCamera({ worldFromView, projection, near = 0 }: Camera, { geometry }: Scaling): Camera {
  const isPosition = (i: number): boolean => i >= 12 && i < 15;
  return {
    worldFromView: worldFromView.map((value, i) => (isPosition(i) ? value * geometry : value)),
    projection:
      projection.type === 'orthographic' ? { ...projection, halfHeight: projection.halfHeight * geometry } : projection,
    near: near * geometry,
  };
}
