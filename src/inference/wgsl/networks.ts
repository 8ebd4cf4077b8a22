import layerShader from '../../../shaders/inference/layer.wgsl';
import { SteadylightError } from '../../error.ts';
import { checkTier, type Tier } from '../../gpu/device.ts';
import type { Recorder } from '../../gpu/recorder.ts';
import { disposeOnFailure, type Resources } from '../../gpu/resources.ts';
import { formatSize, type Size, sameSize } from '../../image/image.ts';
import type { Graph } from '../../model/graph.ts';
import { createTensor, type Network, type NetworkEnds, paddedSize, type Rows, type Tensor } from '../network.ts';
import { type Band, rowsAtLevel } from './bands.ts';
import { chooseKernel, type KernelRule } from './choose-kernel.ts';
import { layerLabel } from './describe-layers.ts';
import { type BandImages, type CompiledLayer, compileLayer, createDispatch, sizeAt } from './layer-dispatch.ts';
import { type Activation, type FusedGraph, fuseGraph, type Layer } from './layers.ts';
import { type Allocation, planMemory } from './memory-plan.ts';
import { type Phase, scheduleGraph, usesOf } from './schedule.ts';
import { bytesPerElement } from './weights.ts';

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
  readonly bindings: ReadonlyMap<Allocation | undefined, GPUBufferBinding>;
}

type Action = (recorder: Recorder, size: Size, ends: NetworkEnds) => void;

/**
 * Compiles graphs that run one after another. They share memory with each other and with the scratch of `parent`, so
 * a tensor lasts only while its network is recorded. Within one submission, a network runs at one size.
 */
export async function createWgslNetworks(
  parent: Resources,
  graphs: readonly Graph[],
  { tier, capacity, layerStages = false, kernelFor = chooseKernel }: WgslNetworkOptions,
): Promise<Network[]> {
  checkTier(parent.device, tier);
  checkSize(capacity, paddedSize(capacity));
  const { maxBufferSize, maxStorageBufferBindingSize } = parent.device.limits;
  const bindingBytes = Math.min(maxBufferSize, maxStorageBufferBindingSize);
  const fused = graphs.map(fuseGraph);
  const schedules = fused.map((graph) =>
    scheduleGraph(graph, { capacity, elementBytes: bytesPerElement(tier), bindingBytes }),
  );
  const resources = parent.child();
  return disposeOnFailure(resources, async () => {
    const bindings = allocate(parent, resources, `${tier} tensor at ${formatSize(capacity)}`, schedules.flat());
    const engine = { resources, tier, capacity, layerStages, kernelFor, bindings };
    return Promise.all(fused.map((graph, i) => createNetwork(engine, graph, schedules[i])));
  });
}

function checkSize(size: Size, capacity: Size): void {
  const fits = (side: keyof Size): boolean => size[side] > 0 && size[side] <= capacity[side];
  if (fits('width') && fits('height') && sameSize(size, paddedSize(size))) return;
  const remedy = `Give multiples of 32, up to ${formatSize(capacity)}.`;
  throw new SteadylightError('bad-option', `A network cannot run at ${formatSize(size)}. ${remedy}`);
}

function allocate(parent: Resources, resources: Resources, label: string, phases: Phase[]): Engine['bindings'] {
  const { bufferBytes, placements } = planMemory(phases.flatMap(usesOf));
  const homes = bufferBytes.map((bytes, i) =>
    i === 0 ? parent.scratch(label, bytes) : { buffer: resources.buffer(label, bytes) },
  );
  const bindings = [...placements].map(([allocation, { buffer, offset, size }]): [Allocation, GPUBufferBinding] => [
    allocation,
    {
      // The scratch buffer may yet be replaced by a larger one.
      get buffer() {
        return homes[buffer].buffer;
      },
      offset,
      size,
    },
  ]);
  return new Map(bindings);
}

async function createNetwork(engine: Engine, graph: FusedGraph, phases: readonly Phase[]): Promise<Network> {
  const { resources, tier, capacity } = engine;
  const run = resources.uniform('network size', layerShader.structs.Run);
  const bandedSteps = phases.filter(({ bands }) => bands[0].stored.size > 0).flatMap(({ steps }) => steps);
  const compiled = await Promise.all(
    graph.layers.map(async (plain): Promise<[Layer, CompiledLayer]> => {
      const layer = { ...plain, isBanded: bandedSteps.some((step) => step.layer === plain) };
      const kernel = engine.kernelFor(layer, sizeAt(layer.convolution, capacity), tier, resources.device);
      return [plain, await compileLayer(resources, layer, kernel, { tier, run })];
    }),
  );
  const bands = phases.flatMap((phase) =>
    phase.bands.map((band) => ({ ...band, actions: createActions(engine, graph, new Map(compiled), phase, band) })),
  );
  return {
    record(recorder, size, ends = {}) {
      checkSize(size, capacity);
      run.write({ size: [size.width, size.height] });
      for (const { rows, actions } of bands) {
        if (rows.first < size.height) for (const action of actions) action(recorder, size, ends);
      }
    },
  };
}

function createActions(
  { resources, capacity, bindings, layerStages }: Engine,
  graph: FusedGraph,
  compiled: ReadonlyMap<Layer, CompiledLayer>,
  { steps, allocations }: Phase,
  { stepRows, stored }: Band,
): Action[] {
  const images: BandImages = {
    bindingOf: (image) => bindings.get(allocations.get(image)) as GPUBufferBinding,
    storedRows: (image) => stored.get(image) ?? { first: 0, end: capacity.height >> image.level },
  };
  const tensorOf = (image: Activation, rows: Rows): Tensor =>
    createTensor(resources, image, images.bindingOf(image), rowsAtLevel(rows, image.level), images.storedRows(image));
  return steps.map(({ layer, writes }, i): Action => {
    const rows = stepRows[i];
    if (layer) {
      const dispatch = createDispatch(resources, compiled.get(layer) as CompiledLayer, rows, images);
      if (!layerStages) return dispatch;
      return (recorder, size) => {
        recorder.stage(layerLabel(layer, graph.layers.indexOf(layer)));
        dispatch(recorder, size);
      };
    }
    if (writes.length > 0) {
      const input = tensorOf(graph.input, rows);
      return (_recorder, _size, ends) => ends.writeInput?.(input);
    }
    const named = Object.entries(graph.outputs).map(([name, image]) => [name, tensorOf(image, rows)]);
    const outputs = Object.fromEntries(named);
    return (_recorder, _size, ends) => ends.readOutputs?.(outputs);
  });
}
