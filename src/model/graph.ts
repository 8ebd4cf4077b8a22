/** The shape of an image in a network. */
export interface Shape {
  readonly channels: number;
  /** How many times the input's size has been halved. */
  readonly level: number;
}

export interface Convolution {
  readonly op: 'Conv';
  /** 3 is padded with zeros and 1 is not; both keep the size. 2 has stride 2. */
  readonly kernelSize: 1 | 2 | 3;
  /** Indexed by output channel, input channel, row and column. */
  readonly weights: Float32Array;
  readonly biases: Float32Array;
}

/** Which channels become which pixel of a 2x2 block, in ONNX's terms. */
export type ShuffleMode = 'DCR' | 'CRD';

/** MaxPool halves the size. Resize (nearest) and DepthToSpace double it. Concat joins channels. */
export type Operation =
  | Convolution
  | { readonly op: 'DepthToSpace'; readonly mode: ShuffleMode }
  | { readonly op: 'Input' | 'Relu' | 'MaxPool' | 'Resize' | 'Concat' | 'Add' };

/** An operation, and the image that it gives. */
export type GraphNode = Operation & Shape & { readonly name: string; readonly inputs: readonly GraphNode[] };

/** A network whose operators, attributes, shapes and weights have been checked. */
export interface Graph {
  readonly name: string;
  readonly input: GraphNode;
  /** Every node but the input, each after the nodes that it reads. */
  readonly nodes: readonly GraphNode[];
  readonly outputs: Readonly<Record<string, GraphNode>>;
}

/** Networks run at multiples of 32 pixels, which five halvings leave whole. */
export const MAX_LEVEL = 5;

export const EXPORT_REMEDY = 'Export the model again with training-bridge.';
