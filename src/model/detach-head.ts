import type { Convolution, Graph, GraphNode } from './graph.ts';

export interface DetachedHead {
  /** Its output is now the head's input, under the same name. */
  readonly graph: Graph;
  /** Undefined if the graph is as it was. */
  readonly head?: GraphNode & Convolution;
}

/**
 * Takes the 1x1 convolution that gives `output` off a graph, if it reads at most `maxChannels` from a ReLU. Whoever
 * reads the output then applies it, so that its many channels never reach memory.
 */
export function detachHead(graph: Graph, output: string, maxChannels: number): DetachedHead {
  const head = graph.outputs[output];
  if (head.op !== 'Conv' || head.kernelSize !== 1) return { graph };
  const [features] = head.inputs;
  const isShared = Object.values(graph.outputs).includes(features) || graph.nodes.some((n) => n.inputs.includes(head));
  if (features.op !== 'Relu' || features.channels > maxChannels || isShared) return { graph };
  const nodes = graph.nodes.filter((node) => node !== head);
  return { graph: { ...graph, nodes, outputs: { ...graph.outputs, [output]: features } }, head };
}
