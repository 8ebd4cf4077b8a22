import layerShader from '../../../shaders/inference/layer.wgsl';
import type { Tier } from '../../gpu/device.ts';
import { type Bindable, type Bindings, compileKernel, type Kernel } from '../../gpu/kernel.ts';
import type { Recorder } from '../../gpu/recorder.ts';
import type { Resources, Uniform } from '../../gpu/resources.ts';
import { MAX_HALF } from '../../half.ts';
import type { Size } from '../../image/image.ts';
import type { Shape } from '../../model/graph.ts';
import { firstAndCount, type Rows, sizeWithin } from '../network.ts';
import { type LayerKernel, sourceName } from './layer-kernel.ts';
import { type Activation, computedPlanes, inputPlanes, type Layer, partEnds } from './layers.ts';
import { encodeReals, packBiases } from './weights.ts';

/** Where the images of one band of one phase lie. */
export interface BandImages {
  bindingOf(image: Activation): GPUBufferBinding;
  storedRows(image: Activation): Rows;
}

export interface CompiledLayer extends Pick<LayerKernel, 'groupSize' | 'groupPlanes'> {
  readonly layer: Layer;
  readonly kernel: Kernel;
  /** The weights, the biases and the network's size. */
  readonly bindings: Bindings;
}

export function sizeAt({ level }: Shape, { width, height }: Size): Size {
  return { width: width >> level, height: height >> level };
}

export async function compileLayer(
  resources: Resources,
  layer: Layer,
  { shader, weights, groupSize, groupPlanes }: LayerKernel,
  { tier, run }: { readonly tier: Tier; readonly run: Uniform },
): Promise<CompiledLayer> {
  const bindings = {
    run,
    weights: resources.upload('weight tensor', encodeReals(weights, tier)),
    biases: resources.upload('bias tensor', encodeReals(packBiases(layer, groupPlanes), tier)),
  };
  return { layer, bindings, groupSize, groupPlanes, kernel: await compileKernel(resources.device, shader) };
}

/** Gives what records the layer on some rows, for a network of any size that reaches them. */
export function createDispatch(
  resources: Resources,
  { layer, kernel, groupSize, groupPlanes, ...compiled }: CompiledLayer,
  rows: Rows,
  images: BandImages,
): (recorder: Recorder, size: Size) => void {
  const bindings: Record<string, Bindable> = {
    ...compiled.bindings,
    layer: createLayerUniform(resources, layer, rows, images),
    output: images.bindingOf(layer.output),
  };
  if (layer.addend) bindings.addend = images.bindingOf(layer.addend.activation);
  if (layer.pooled) bindings.pooled = images.bindingOf(layer.pooled);
  for (const [part, sum] of layer.source.entries()) {
    for (const [term, view] of sum.entries()) bindings[sourceName(part, term)] = images.bindingOf(view.activation);
  }
  const planeGroups = Math.ceil(computedPlanes(layer) / groupPlanes);
  return (recorder, size) => {
    const { width, height } = sizeWithin(sizeAt(layer.convolution, size), rows);
    const across = Math.ceil(width / groupSize.width);
    const down = Math.ceil(height / groupSize.height);
    // Groups of planes vary fastest, so that workgroups that read the same pixels run together and hit the cache.
    recorder.dispatch(kernel, bindings, planeGroups, across, down);
  };
}

function createLayerUniform(resources: Resources, layer: Layer, rows: Rows, images: BandImages): Uniform {
  const stored = (image?: Activation): number[] => (image ? firstAndCount(images.storedRows(image)) : []);
  const uniform = resources.uniform('layer', layerShader.structs.Layer);
  uniform.write({
    partEnds: partEnds(layer),
    inputPlanes: inputPlanes(layer),
    computedPlanes: computedPlanes(layer),
    level: layer.convolution.level,
    lowest: layer.relu ? 0 : -MAX_HALF,
    highest: MAX_HALF,
    rows: [rows.first, rows.end],
    addendRows: stored(layer.addend?.activation),
    outputRows: stored(layer.output),
    pooledRows: stored(layer.pooled),
    sourceRows: layer.source.flat().flatMap(({ activation }) => [...stored(activation), 0, 0]),
  });
  return uniform;
}
