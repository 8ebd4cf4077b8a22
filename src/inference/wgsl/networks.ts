import layerShader from '../../../shaders/inference/layer.wgsl';
import { SteadylightError } from '../../error.ts';
import { checkTier, type Tier } from '../../gpu/device.ts';
import { type Bindable, compileKernel } from '../../gpu/kernel.ts';
import type { Recorder } from '../../gpu/recorder.ts';
import { disposeOnFailure, type Resources, type Uniform } from '../../gpu/resources.ts';
import { formatSize, type Size, sameSize } from '../../image/image.ts';
import { type Graph, MAX_HALF, type Shape } from '../../model/graph.ts';
import { type Network, paddedSize, type Tensor } from '../network.ts';
import { chooseKernel, type KernelRule } from './choose-kernel.ts';
import { layerLabel } from './describe-layers.ts';
import { sourceName } from './layer-kernel.ts';
import {
  type Activation,
  computedPlanes,
  type FusedGraph,
  fuseGraph,
  inputPlanes,
  type Layer,
  partEnds,
  planesOf,
} from './layers.ts';
import { planMemory } from './memory-plan.ts';
import { bytesPerElement, encodeReals, packBiases } from './weights.ts';

export interface WgslNetworkOptions {
  readonly tier: Tier;
  /** The largest size that the networks will run at, from `paddedSize`. */
  readonly capacity: Size;
  /** Makes each layer a stage of its own, named as by `describeLayers`, so that it can be timed. */
  readonly layerStages?: boolean;
  /** Replaces the built-in choice of kernels and tile shapes, to time or test others. */
  readonly kernelFor?: KernelRule;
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
  { tier, capacity, layerStages = false, kernelFor = chooseKernel }: WgslNetworkOptions,
): Promise<Network[]> {
  checkTier(parent.device, tier);
  checkSize(capacity, paddedSize(capacity));
  const planeBytes = capacity.width * capacity.height * bytesPerElement(tier);
  const bindablePlanes = Math.floor(parent.device.limits.maxStorageBufferBindingSize / planeBytes);
  const fused = graphs.map((graph) => fuseGraph(graph, bindablePlanes));
  const resources = parent.child();
  return disposeOnFailure(resources, async () => {
    const bindingOf = allocateActivations(resources, fused, capacity, tier);
    const engine = { resources, tier, capacity, layerStages, kernelFor, bindingOf };
    return Promise.all(fused.map((graph) => createNetwork(engine, graph)));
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
    return width * height * planesOf(activation) * bytesPerElement(tier);
  });
  const buffers = bufferBytes.map((bytes) => resources.buffer(`${tier} tensor at ${formatSize(capacity)}`, bytes));
  const bindings = new Map([...placements].map(([key, place]) => [key, { ...place, buffer: buffers[place.buffer] }]));
  return (activation) => bindings.get(activation) as GPUBufferBinding;
}

async function createNetwork(engine: Engine, { inputs, layers, outputs }: FusedGraph): Promise<Network> {
  const run = engine.resources.uniform('network size', layerShader.structs.Run);
  const dispatches = await Promise.all(layers.map((layer) => createDispatch(engine, layer, run)));
  const tensorOf = (activation: Activation): Tensor => ({
    channels: activation.channels,
    binding: engine.bindingOf(activation),
    layout(size) {
      const { width, height } = sizeAt(activation, size);
      return { origin: 0, rowStride: width, planeStride: width * height };
    },
  });
  const [first, rest] = inputs;
  const overflow = rest && { firstPlane: planesOf(first), binding: engine.bindingOf(rest) };
  return {
    input: { ...tensorOf(first), channels: first.channels + (rest?.channels ?? 0), overflow },
    outputs: Object.fromEntries(Object.entries(outputs).map(([name, activation]) => [name, tensorOf(activation)])),
    record(recorder, size) {
      checkSize(size, engine.capacity);
      run.write({ size: [size.width, size.height] });
      for (const [i, dispatch] of dispatches.entries()) {
        if (engine.layerStages) recorder.stage(layerLabel(layers[i], i));
        dispatch(recorder, size);
      }
    },
  };
}

async function createDispatch(
  engine: Engine,
  layer: Layer,
  run: Uniform,
): Promise<(recorder: Recorder, size: Size) => void> {
  const { resources, tier, bindingOf } = engine;
  const size = sizeAt(layer.convolution, engine.capacity);
  const { shader, weights, groupSize, groupPlanes } = engine.kernelFor(layer, size, tier, resources.device);
  const bindings: Record<string, Bindable> = {
    run,
    layer: createLayerUniform(resources, layer),
    weights: resources.upload('weight tensor', encodeReals(weights, tier)),
    biases: resources.upload('bias tensor', encodeReals(packBiases(layer, groupPlanes), tier)),
    output: bindingOf(layer.output),
  };
  if (layer.addend) bindings.addend = bindingOf(layer.addend.activation);
  if (layer.pooled) bindings.pooled = bindingOf(layer.pooled);
  for (const [part, sum] of layer.source.entries()) {
    for (const [term, view] of sum.entries()) bindings[sourceName(part, term)] = bindingOf(view.activation);
  }
  const kernel = await compileKernel(resources.device, shader);
  const planeGroups = Math.ceil(computedPlanes(layer) / groupPlanes);
  return (recorder, size) => {
    const { width, height } = sizeAt(layer.convolution, size);
    const across = Math.ceil(width / groupSize.width);
    const down = Math.ceil(height / groupSize.height);
    // Groups of planes vary fastest, so that workgroups that read the same pixels run together and hit the cache.
    recorder.dispatch(kernel, bindings, planeGroups, across, down);
  };
}

function createLayerUniform(resources: Resources, layer: Layer): Uniform {
  const uniform = resources.uniform('layer', layerShader.structs.Layer);
  uniform.write({
    partEnds: partEnds(layer),
    inputPlanes: inputPlanes(layer),
    computedPlanes: computedPlanes(layer),
    level: layer.convolution.level,
    lowest: layer.relu ? 0 : -MAX_HALF,
    highest: MAX_HALF,
  });
  return uniform;
}
