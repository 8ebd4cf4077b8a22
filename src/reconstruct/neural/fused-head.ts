import headShader from '../../../shaders/reconstruct/neural/head.wgsl';
import type { KernelOptions } from '../../gpu/kernel.ts';
import type { Resources, Uniform } from '../../gpu/resources.ts';
import type { DetachedHead } from '../../model/detach-head.ts';

/** What `HeadConvolution` has room for. */
export const MAX_FUSED_CHANNELS = 64;

/** The full-size head's 1x1 convolution, where the filter applies it. Undefined where the network has. */
export type FusedHead = DetachedHead['head'];

function featurePlanes(head: FusedHead): number {
  return Math.ceil((head?.inputs[0].channels ?? 0) / 4);
}

/** For the kernels that read the full-size head. */
export function headOptions(head: FusedHead): KernelOptions {
  return { constants: { FEATURE_PLANES: featurePlanes(head) } };
}

export function createHeadUniform(resources: Resources, head: FusedHead): Uniform {
  const uniform = resources.uniform('head convolution', headShader.structs.HeadConvolution);
  if (!head) return uniform;
  const { channels: features } = head.inputs[0];
  const columns = 4 * featurePlanes(head);
  const weights = new Float32Array(Math.ceil(head.channels / 4) * columns * 4);
  for (const [i, weight] of head.weights.entries()) {
    const channel = Math.floor(i / features);
    weights[((channel >> 2) * columns + (i % features)) * 4 + (channel & 3)] = weight;
  }
  uniform.write({ biases: head.biases, weights });
  return uniform;
}
