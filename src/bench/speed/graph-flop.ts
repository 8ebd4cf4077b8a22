import type { Size } from '../../image/image.ts';
import { paddedSize } from '../../inference/network.ts';
import { describeLayers } from '../../inference/wgsl/describe-layers.ts';
import { sum } from '../../metrics/spread.ts';
import type { Graph } from '../../model/graph.ts';

/** By each layer's label, for an image of `size` as it is padded. */
export function layerFlop(graph: Graph, size: Size): Record<string, number> {
  const { width, height } = paddedSize(size);
  const layers = describeLayers(graph);
  return Object.fromEntries(layers.map(({ label, flopsPerPixel }) => [label, flopsPerPixel * width * height]));
}

export function graphFlop(graph: Graph, size: Size): number {
  return sum(Object.values(layerFlop(graph, size)));
}
