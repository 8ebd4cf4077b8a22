import type { AnimationChannel as GltfChannel } from '@gltf-transform/core';
import { VALUE_SIZES } from '../pose.ts';
import type { Animation, AnimationChannel } from '../scene.ts';
import { allFinite, floatsOf } from './accessor.ts';
import type { GltfFile } from './document.ts';
import type { Hierarchy } from './nodes.ts';
import { badScene, label } from './source.ts';

const INTERPOLATIONS = { STEP: 'step', LINEAR: 'linear', CUBICSPLINE: 'cubic' } as const;
const PATHS = ['translation', 'rotation', 'scale', 'weights'] as const;

/** Every clip of the file, so that indices match it, with the channels that move something in this scene. */
export function readAnimations({ document }: GltfFile, hierarchy: Hierarchy): Animation[] {
  const clips = document.getRoot().listAnimations();
  return clips.map((clip, index) => {
    const name = clip.getName();
    const channels = clip.listChannels().flatMap((c) => readChannel(c, hierarchy, label('animation', index, name)));
    const duration = channels.reduce((latest, { times }) => Math.max(latest, times[times.length - 1]), 0);
    return { name, duration, channels };
  });
}

function readChannel(channel: GltfChannel, { nodes, placed }: Hierarchy, clip: string): AnimationChannel[] {
  const source = channel.getTargetNode();
  const target = source && placed.get(source);
  const path = PATHS.find((known) => known === channel.getTargetPath());
  if (!target || !path) return [];
  const size = path === 'weights' ? nodes[target.index].morphWeights.length : VALUE_SIZES[path];
  if (size === 0) return [];

  const where = `The ${path} of ${target.where} in ${clip}`;
  const sampler = channel.getSampler();
  const input = sampler?.getInput();
  const output = sampler?.getOutput();
  const interpolation = sampler && INTERPOLATIONS[sampler.getInterpolation()];
  if (!input || !output || !interpolation) throw badScene(`${where} has no valid sampler`);
  const times = floatsOf(input);
  const values = floatsOf(output);
  if (times.length === 0 || !allFinite(times) || times.some((time, key) => time < times[key - 1])) {
    throw badScene(`${where} has key times that are missing or out of order`);
  }
  const expected = times.length * size * (interpolation === 'cubic' ? 3 : 1);
  if (values.length !== expected) throw badScene(`${where} has ${values.length} numbers, not ${expected}`);
  if (!allFinite(values)) throw badScene(`${where} has a key that is NaN or infinite`);
  // Instances inherit their node's transform, but weights are not inherited.
  const moved = path === 'weights' ? target.drawnAt : [target.index];
  return moved.map((node) => ({ node, path, interpolation, times, values }));
}
