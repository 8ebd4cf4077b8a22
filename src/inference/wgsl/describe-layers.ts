import type { Graph } from '../../model/graph.ts';
import { fuseGraph, type Layer } from './layers.ts';

export interface LayerDescription {
  readonly label: string;
  /** For each pixel of the network's input, as the graph states them: two for a multiply-add, and nothing folded. */
  readonly flopsPerPixel: number;
}

/** A graph's dispatches, in the order that they run. */
export function describeLayers(graph: Graph): LayerDescription[] {
  return fuseGraph(graph).layers.map((layer, i) => ({
    label: layerLabel(layer, i),
    flopsPerPixel: (2 * layer.convolution.weights.length) / 4 ** layer.convolution.level,
  }));
}

export function layerLabel({ convolution: { kernelSize, inputs, channels, level } }: Layer, index: number): string {
  return `${index + 1}: ${kernelSize}x${kernelSize} ${inputs[0].channels}>${channels} at 1/${2 ** level}`;
}
