import { messageOf, SteadylightError } from '../../error.ts';
import { disposeOnFailure, type Resources } from '../../gpu/resources.ts';
import { formatSize, type Size } from '../../image/image.ts';
import type { Graph, GraphNode, Shape } from '../../model/graph.ts';
import { type Backend, type BoundGraph, dimensionsOf, type LibraryTier, type RunGraph } from './backend.ts';

export interface LibraryOptions {
  /** By default the fastest that the library and the device share. */
  readonly tier?: string;
  /** The largest size that the graph will run at, from `paddedSize`. */
  readonly capacity: Size;
}

export interface PreparedGraph extends BoundGraph {
  readonly run: RunGraph;
}

/** Both libraries give a convolution one row of workgroups for this many pixels, and cannot wrap the rows. */
const PIXELS_PER_WORKGROUP = 32;

/** The tier that `wanted` means on this library and device. One that either lacks is refused. */
export function libraryTier({ name, tiers }: Backend, device: GPUDevice, wanted = 'auto'): LibraryTier {
  const usable = tiers.filter((tier) => tier === 'f32' || device.features.has('shader-f16'));
  const tier = usable.find((each) => wanted === 'auto' || wanted === each);
  if (tier) return tier;
  const lack = tiers.some((each) => each === wanted) ? ' on a GPU without shader-f16' : '';
  const message = `The ${name} back end has no ${wanted} tier${lack}. Use ${usable.join(' or ')}.`;
  throw new SteadylightError('unsupported', message);
}

/** A graph alone on a library, in the library's own layout, with its shaders compiled by a first run. */
export async function prepareGraph(
  backend: Backend,
  parent: Resources,
  source: Graph,
  { tier: wanted, capacity }: LibraryOptions,
): Promise<PreparedGraph> {
  const tier = libraryTier(backend, parent.device, wanted);
  const graph = withWholeVectors(source);
  const bytesOf = (shape: Shape): number =>
    dimensionsOf(shape, capacity).reduce((product, length) => product * length, tier === 'f16' ? 2 : 4);
  checkLimits(backend, parent.device.limits, capacity, Math.max(...graph.nodes.map(bytesOf)));
  const resources = parent.child();
  const allocate = (node: GraphNode): GPUBuffer => resources.buffer(`${backend.name} tensor`, bytesOf(node));
  const explain = (cause: unknown): never => {
    if (cause instanceof SteadylightError) throw cause;
    const remedy = 'Use the wgsl back end.';
    const message = `The ${backend.name} back end failed on ${graph.name} (${messageOf(cause)}). ${remedy}`;
    throw new SteadylightError('gpu', message, { cause });
  };
  return disposeOnFailure(resources, async () => {
    const outputs = Object.fromEntries(Object.entries(graph.outputs).map(([name, node]) => [name, allocate(node)]));
    const bound = { graph, tier, capacity, input: allocate(graph.input), outputs };
    const compiled = await backend.compile(resources, bound).catch(explain);
    const run: RunGraph = (size) => compiled(size).catch(explain);
    await run(capacity);
    return { ...bound, run };
  });
}

function checkLimits({ name }: Backend, limits: GPUSupportedLimits, size: Size, largestBytes: number): void {
  const refuse = (problem: string): never => {
    const remedy = 'Use a smaller size, or the wgsl back end.';
    throw new SteadylightError('limit', `At ${formatSize(size)}, the ${name} back end ${problem}. ${remedy}`);
  };
  const maxPixels = PIXELS_PER_WORKGROUP * limits.maxComputeWorkgroupsPerDimension;
  if (size.width * size.height > maxPixels) refuse(`passes its limit of ${maxPixels} pixels`);
  const allowed = Math.min(limits.maxBufferSize, limits.maxStorageBufferBindingSize);
  if (largestBytes <= allowed) return;
  refuse(`needs a tensor of ${Math.ceil(largestBytes / 2 ** 20)} MiB, and this GPU allows ${allowed >>> 20} MiB`);
}

/** Pads the final convolutions with zero channels: both libraries use their vec4 kernels only for multiples of four. */
function withWholeVectors(graph: Graph): Graph {
  const read = new Set(graph.nodes.flatMap(({ inputs }) => inputs));
  const padded = new Map(graph.nodes.map((node) => [node, read.has(node) ? node : padConvolution(node)]));
  const outputs = Object.entries(graph.outputs).map(([name, node]) => [name, padded.get(node) ?? node]);
  return { ...graph, nodes: [...padded.values()], outputs: Object.fromEntries(outputs) };
}

function padConvolution(node: GraphNode): GraphNode {
  if (node.op !== 'Conv') return node;
  const channels = 4 * Math.ceil(node.channels / 4);
  const extend = (values: Float32Array): Float32Array => {
    const extended = new Float32Array((values.length / node.channels) * channels);
    extended.set(values);
    return extended;
  };
  return { ...node, channels, weights: extend(node.weights), biases: extend(node.biases) };
}
