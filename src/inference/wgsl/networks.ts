import convolution from '../../../shaders/inference/convolution.wgsl';
import { SteadylightError } from '../../error.ts';
import type { Tier } from '../../gpu/device.ts';
import { type Bindable, compileKernel } from '../../gpu/kernel.ts';
import type { Recorder } from '../../gpu/recorder.ts';
import { disposeOnFailure, type Resources, type Uniform } from '../../gpu/resources.ts';
import { formatSize, type Size, sameSize } from '../../image/image.ts';
import { type Graph, MAX_HALF, type Shape } from '../../model/graph.ts';
import { checkChoice } from '../../options.ts';
import { type Network, paddedSize, type Tensor } from '../network.ts';
import { convolutionShader } from './convolution-shader.ts';
import { type Activation, type FusedGraph, fuseGraph, type Layer, planesOf } from './layers.ts';
import { planMemory } from './memory-plan.ts';
import { sourceName } from './tile-loads.ts';
import { defaultTiling, type TilingRule } from './tiling.ts';
import { BYTES_PER_REAL, computedPlanes, packWeights } from './weights.ts';

export interface WgslNetworkOptions {
  readonly tier: Tier;
  /** The largest size that the networks will run at, from `paddedSize`. */
  readonly capacity: Size;
  /** Replaces the built-in choice of tile shapes, to time or test others. */
  readonly tiling?: TilingRule;
}

interface Engine extends Required<WgslNetworkOptions> {
  readonly resources: Resources;
  bindingOf(activation: Activation): GPUBufferBinding;
}

/**
 * Compiles graphs that run one after another, and so share memory: consume one's outputs before writing the next
 * one's input. Within one submission, a network runs at one size.
 */
export async function createWgslNetworks(
  parent: Resources,
  graphs: readonly Graph[],
  { tier, capacity, tiling = defaultTiling }: WgslNetworkOptions,
): Promise<Network[]> {
  checkChoice('tier', tier, ['f16', 'f32']);
  if (tier === 'f16' && !parent.device.features.has('shader-f16')) {
    throw new SteadylightError('unsupported', 'The f16 tier needs a device with "shader-f16". Use the f32 tier.');
  }
  checkSize(capacity, paddedSize(capacity));
  const fused = graphs.map(fuseGraph);
  const resources = parent.child();
  return disposeOnFailure(resources, async () => {
    const bindingOf = allocateActivations(resources, fused, capacity, tier);
    return Promise.all(fused.map((graph) => createNetwork({ resources, tier, capacity, tiling, bindingOf }, graph)));
  });
}

function checkSize(size: Size, capacity: Size): void {
  const fits = (side: keyof Size): boolean => size[side] > 0 && size[side] <= capacity[side];
  if (fits('width') && fits('height') && sameSize(size, paddedSize(size))) return;
  const remedy = `Give multiples of 32, up to ${formatSize(capacity)}.`;
  throw new SteadylightError('bad-option', `A network cannot run at ${formatSize(size)}. ${remedy}`);
}

function sizeAt({ level }: Shape, { width, height }: Size): Size {
  return { width: width >> level, height: height >> level };
}

function allocateActivations(
  resources: Resources,
  graphs: FusedGraph[],
  capacity: Size,
  tier: Tier,
): Engine['bindingOf'] {
  const { bufferBytes, placements } = planMemory(graphs, (activation) => {
    const { width, height } = sizeAt(activation, capacity);
    return width * height * planesOf(activation) * 4 * BYTES_PER_REAL[tier];
  });
  const buffers = bufferBytes.map((bytes) => resources.buffer(`${tier} tensor at ${formatSize(capacity)}`, bytes));
  const bindings = new Map([...placements].map(([key, place]) => [key, { ...place, buffer: buffers[place.buffer] }]));
  return (activation) => bindings.get(activation) as GPUBufferBinding;
}

async function createNetwork(engine: Engine, { input, layers, outputs }: FusedGraph): Promise<Network> {
  const run = engine.resources.uniform('network size', convolution.structs.Run);
  const dispatches = await Promise.all(layers.map((layer) => createDispatch(engine, layer, run)));
  const tensorOf = (activation: Activation): Tensor => ({
    channels: activation.channels,
    binding: engine.bindingOf(activation),
    layout(size) {
      const { width, height } = sizeAt(activation, size);
      return { origin: 0, rowStride: width, planeStride: width * height };
    },
  });
  return {
    input: tensorOf(input),
    outputs: Object.fromEntries(Object.entries(outputs).map(([name, activation]) => [name, tensorOf(activation)])),
    record(recorder, size) {
      checkSize(size, engine.capacity);
      run.write({ size: [size.width, size.height] });
      for (const dispatch of dispatches) dispatch(recorder, size);
    },
  };
}

async function createDispatch(
  engine: Engine,
  layer: Layer,
  run: Uniform,
): Promise<(recorder: Recorder, size: Size) => void> {
  const { resources, tier, bindingOf } = engine;
  const tiling = engine.tiling(layer, sizeAt(layer.convolution, engine.capacity));
  const { weights, biases } = packWeights(layer, tiling.planes, tier);
  const bindings: Record<string, Bindable> = {
    run,
    layer: createLayerUniform(resources, layer),
    weights: resources.upload('weight tensor', weights),
    biases: resources.upload('bias tensor', biases),
    output: bindingOf(layer.output),
  };
  if (layer.addend) bindings.addend = bindingOf(layer.addend.activation);
  if (layer.pooled) bindings.pooled = bindingOf(layer.pooled);
  for (const [part, sum] of layer.source.entries()) {
    for (const [term, view] of sum.entries()) bindings[sourceName(part, term)] = bindingOf(view.activation);
  }
  const kernel = await compileKernel(resources.device, convolutionShader(layer, tiling, tier));
  const planeGroups = Math.ceil(computedPlanes(layer) / tiling.planes);
  return (recorder, size) => {
    const { width, height } = sizeAt(layer.convolution, size);
    const across = Math.ceil(width / (tiling.columns * tiling.threads.width));
    const down = Math.ceil(height / (tiling.rows * tiling.threads.height));
    // Groups of planes vary fastest, so that workgroups that read the same pixels run together and hit the cache.
    recorder.dispatch(kernel, bindings, planeGroups, across, down);
  };
}

function createLayerUniform(resources: Resources, layer: Layer): Uniform {
  let inputPlanes = 0;
  const partEnds = layer.source.map(([{ activation }]) => (inputPlanes += planesOf(activation)));
  const uniform = resources.uniform('layer', convolution.structs.Layer);
  uniform.write({
    partEnds,
    inputPlanes,
    computedPlanes: computedPlanes(layer),
    level: layer.convolution.level,
    lowest: layer.relu ? 0 : -MAX_HALF,
    highest: MAX_HALF,
  });
  return uniform;
}
