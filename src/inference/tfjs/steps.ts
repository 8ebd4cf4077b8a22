import type { NamedAttrMap, TensorInfo } from '@tensorflow/tfjs-core';
import type { Graph, GraphNode } from '../../model/graph.ts';

export interface Kernels {
  /** Runs the kernel of this name. The caller owns the result. */
  run(name: string, inputs: Record<string, TensorInfo> | TensorInfo[], attrs?: NamedAttrMap): TensorInfo;
  release(tensor: TensorInfo): void;
  constant(shape: number[], values: Float32Array): TensorInfo;
}

/** One kernel that gives the image of `node`, channels last. */
export interface Step {
  readonly node: GraphNode;
  readonly inputs: readonly GraphNode[];
  run(inputs: TensorInfo[]): TensorInfo;
}

type ConvolutionNode = Extract<GraphNode, { op: 'Conv' }>;

/** The graph as TensorFlow.js kernels. A convolution that only a ReLU reads is fused with it. */
export function stepsOf(graph: Graph, kernels: Kernels): Step[] {
  const reads = [...graph.nodes.flatMap(({ inputs }) => inputs), ...Object.values(graph.outputs)];
  const isReadOnce = (node: GraphNode): boolean => reads.indexOf(node) === reads.lastIndexOf(node);
  const rectified = graph.nodes.filter(({ op }) => op === 'Relu').map(({ inputs }) => inputs[0]);
  const fused = new Set(rectified.filter((node) => node.op === 'Conv' && isReadOnce(node)));
  return graph.nodes
    .filter((node) => !fused.has(node))
    .map((node) => {
      const [first] = node.inputs;
      if (fused.has(first)) return { ...convolution(first as ConvolutionNode, 'relu', kernels), node };
      if (node.op === 'Conv') return convolution(node, 'linear', kernels);
      return { node, inputs: node.inputs, run: (inputs) => runOperation(node, inputs, kernels) };
    });
}

function convolution(node: ConvolutionNode, activation: string, { run, constant }: Kernels): Step {
  const { kernelSize, channels, inputs } = node;
  const [taps, inputChannels] = [kernelSize ** 2, inputs[0].channels];
  // From ONNX's output, input, row, column to row, column, input, output.
  const weights = node.weights.map((_, i) => {
    const [output, rest] = [i % channels, Math.floor(i / channels)];
    return node.weights[(output * inputChannels + (rest % inputChannels)) * taps + Math.floor(rest / inputChannels)];
  });
  const filter = constant([kernelSize, kernelSize, inputChannels, channels], weights);
  const bias = constant([channels], node.biases);
  const attrs = { strides: kernelSize === 2 ? 2 : 1, pad: 'same', dataFormat: 'NHWC', dilations: 1, activation };
  return { node, inputs, run: ([x]) => run('FusedConv2D', { x, filter, bias }, attrs) };
}

function runOperation(node: GraphNode, inputs: TensorInfo[], { run, release }: Kernels): TensorInfo {
  const [x, other] = inputs;
  const [, height, width] = x.shape;
  switch (node.op) {
    case 'MaxPool':
      return run('MaxPool', { x }, { filterSize: 2, strides: 2, pad: 'valid' });
    case 'Resize': {
      const attrs = { size: [2 * height, 2 * width], alignCorners: false, halfPixelCenters: false };
      return run('ResizeNearestNeighbor', { images: x }, attrs);
    }
    case 'Concat':
      return run('Concat', inputs, { axis: 3 });
    case 'Add':
      return run('Add', { a: x, b: other });
    case 'DepthToSpace': {
      if (node.mode === 'DCR') return run('DepthToSpace', { x }, { blockSize: 2, dataFormat: 'NHWC' });
      // TensorFlow has only the DCR order.
      const blocks = { ...x, shape: [height * width, node.channels, 4] };
      const reordered = run('Transpose', { x: blocks }, { perm: [0, 2, 1] });
      const attrs = { blockSize: 2, dataFormat: 'NHWC' };
      const result = run('DepthToSpace', { x: { ...reordered, shape: x.shape } }, attrs);
      release(reordered);
      return result;
    }
    default:
      return run(node.op, { x });
  }
}
