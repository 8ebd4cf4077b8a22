import { SteadylightError } from '../../error.ts';
import type { Convolution, Graph, GraphNode, Shape, ShuffleMode } from '../../model/graph.ts';

/** An image that is kept in GPU memory. Its identity is what matters. */
export type Activation = Shape;

/** An activation as a kernel reads it. */
export interface View {
  readonly activation: Activation;
  readonly upsampled: boolean;
}

/** A node's value without computing it: a concatenation of sums of views. */
export type Operand = readonly (readonly View[])[];

/** One dispatch: a convolution of `source`, then, in this order, the addend, ReLU, and pooling or depth-to-space. */
export interface Layer {
  readonly convolution: GraphNode & Convolution;
  readonly source: Operand;
  /** It may be the output itself, which an earlier layer has then written. */
  addend?: View;
  relu: boolean;
  shuffle?: ShuffleMode;
  output: Activation;
  /** The output's 2x2 maximum, written beside it. */
  pooled?: Activation;
  /** Whether it computes some rows at a time, in images that may hold only some. */
  readonly isBanded?: boolean;
}

export interface FusedGraph {
  readonly input: Activation;
  readonly layers: readonly Layer[];
  readonly outputs: Readonly<Record<string, Activation>>;
}

/** With the weights, biases, addend and two outputs, this fills WebGPU's default of eight storage buffers. */
const MAX_VIEWS = 3;

const RULES = {
  Conv: `may read at most ${MAX_VIEWS} images through Concat and Add`,
  Relu: 'must be the only reader of a Conv, or of the Add or DepthToSpace after one',
  MaxPool: 'must read a Conv, or the Add or Relu after one',
  DepthToSpace: 'must be the only reader of a Conv, or of the Relu after one',
  Resize: 'must not read another Resize',
  Add: 'must not read a Concat',
  output: 'must be a result of its own, written by a Conv or by what is fused after one',
};

/** Tensors hold channels in planes of four. */
export function planesOf({ channels }: Shape): number {
  return Math.ceil(channels / 4);
}

/** The input plane at which each part of a layer's concatenation ends. */
export function partEnds({ source }: Layer): number[] {
  return source.map((_, part) => source.slice(0, part + 1).reduce((sum, [view]) => sum + planesOf(view.activation), 0));
}

export function inputPlanes(layer: Layer): number {
  return partEnds(layer)[layer.source.length - 1];
}

/** The planes that a layer's threads compute. Depth-to-space has one for each output plane and pixel of a 2x2 block. */
export function computedPlanes({ output, shuffle }: Layer): number {
  return planesOf(output) * (shuffle ? 4 : 1);
}

/** Folds every other operator into a convolution's loads or stores, so that nothing is ever only copied. */
export function fuseGraph(graph: Graph): FusedGraph {
  return new Fusion(graph).run();
}

class Fusion {
  readonly #graph: Graph;
  /** In the order that they run. */
  readonly #layers = new Set<Layer>();
  readonly #operands = new Map<GraphNode, Operand>();
  /** For the nodes whose value is a layer's output. */
  readonly #writers = new Map<GraphNode, Layer>();
  readonly #readerCounts = new Map<GraphNode, number>();

  constructor(graph: Graph) {
    this.#graph = graph;
    for (const node of [...graph.nodes.flatMap(({ inputs }) => inputs), ...Object.values(graph.outputs)]) {
      this.#readerCounts.set(node, (this.#readerCounts.get(node) ?? 0) + 1);
    }
  }

  run(): FusedGraph {
    const { input, nodes, outputs } = this.#graph;
    for (const node of [input, ...nodes]) this.#operands.set(node, this.#fuse(node));
    const taken = new Set<Activation>([input]);
    const activations = Object.entries(outputs).map(([name, node]): [string, Activation] => {
      const view = this.#singleView(node);
      if (!view || view.upsampled || taken.has(view.activation)) this.#refuse('output', name);
      taken.add(view.activation);
      return [name, view.activation];
    });
    return { input, layers: [...this.#layers], outputs: Object.fromEntries(activations) };
  }

  #fuse(node: GraphNode): Operand {
    const [first] = node.inputs;
    const operands = node.inputs.map((input) => this.#operands.get(input) as Operand);
    const [operand] = operands;
    switch (node.op) {
      case 'Input':
        return plain(node);
      case 'Conv':
        return this.#write(node, { convolution: node, source: operand, relu: false, output: node });
      case 'Relu': {
        const layer = this.#extensible(first) ?? this.#refuse(node.op, node.name);
        layer.relu = true;
        return this.#write(node, layer);
      }
      case 'DepthToSpace': {
        const layer = this.#extensible(first);
        if (!layer || layer.shuffle || layer.addend) this.#refuse(node.op, node.name);
        layer.shuffle = node.mode;
        layer.output = node;
        return this.#write(node, layer);
      }
      case 'MaxPool': {
        const layer = this.#writers.get(first);
        if (!layer || layer.shuffle) this.#refuse(node.op, node.name);
        layer.pooled ??= node;
        return plain(layer.pooled);
      }
      case 'Resize':
        if (operand.flat().some((view) => view.upsampled)) this.#refuse(node.op, node.name);
        return operand.map((sum) => sum.map(({ activation }) => ({ activation, upsampled: true })));
      case 'Concat':
        return this.#limited(node, operands.flat());
      case 'Add':
        if (operands.some((parts) => parts.length > 1)) this.#refuse(node.op, node.name);
        return this.#addOnStore(node) ?? this.#limited(node, [operands.flat(2)]);
    }
  }

  /** Adding as a convolution stores its result saves an image, and lets a ReLU follow. */
  #addOnStore(node: GraphNode): Operand | undefined {
    for (const [i, input] of node.inputs.entries()) {
      const layer = this.#extensible(input);
      const addend = this.#singleView(node.inputs[1 - i]);
      if (!layer || !addend || layer.relu || layer.shuffle || layer.addend) continue;
      layer.addend = addend;
      // An addend that nothing else reads is overwritten in place.
      if (this.#extensible(node.inputs[1 - i])) layer.output = addend.activation;
      // Nothing has read the layer yet, so it can move behind whatever writes the addend.
      this.#layers.delete(layer);
      return this.#write(node, layer);
    }
    return undefined;
  }

  #write(node: GraphNode, layer: Layer): Operand {
    this.#layers.add(layer);
    this.#writers.set(node, layer);
    return plain(layer.output);
  }

  /** The layer that writes `node`, if no other reader would see a change to it. */
  #extensible(node: GraphNode): Layer | undefined {
    return this.#readerCounts.get(node) === 1 ? this.#writers.get(node) : undefined;
  }

  #singleView(node: GraphNode): View | undefined {
    const views = (this.#operands.get(node) as Operand).flat();
    return views.length === 1 ? views[0] : undefined;
  }

  #limited(node: GraphNode, operand: Operand): Operand {
    return operand.flat().length <= MAX_VIEWS ? operand : this.#refuse('Conv', node.name);
  }

  #refuse(kind: keyof typeof RULES, name: string): never {
    const message = `${this.#graph.name} cannot run, because of "${name}": each ${kind} ${RULES[kind]}.`;
    throw new SteadylightError('unsupported', `${message} Change the network and export it again.`);
  }
}

function plain(activation: Activation): Operand {
  return [[{ activation, upsampled: false }]];
}
