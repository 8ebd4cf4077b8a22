// The parts of onnx.proto that a convolutional network uses.
import { allowance, MAX_FIELDS, MAX_NODES, MAX_WEIGHTS, OnnxRefusal } from './limits.ts';
import { type OnnxTensor, readTensor, tensorName } from './onnx-tensor.ts';
import { Message } from './protobuf.ts';

const MODEL = { graph: 7, opsetImport: 8 };
const OPSET = { domain: 1, version: 2 };
const GRAPH = { node: 1, initializer: 5, input: 11, output: 12 };
const NODE = { input: 1, output: 2, name: 3, opType: 4, attribute: 5, domain: 7 };
const ATTRIBUTE = { name: 1, i: 3, s: 4, t: 5, ints: 8 };
const VALUE_INFO = { name: 1, type: 2 };
const TYPE = { tensorType: 1, shape: 2, dim: 1, dimValue: 1 };

export interface OnnxNode {
  readonly name: string;
  /** Prefixed with its domain unless that is the standard one. */
  readonly operator: string;
  readonly inputs: readonly string[];
  readonly outputs: readonly string[];
  /** Integers and lists of them are spelt out, as in "1,1,1,1". Other kinds of value are empty. */
  readonly attributes: ReadonlyMap<string, string>;
}

export interface OnnxFile {
  readonly opset: number;
  /** Without those that only name a constant. */
  readonly nodes: readonly OnnxNode[];
  /** Decoded on demand, so that an unsupported operator is reported before the type of its constants. */
  constant(name: string): OnnxTensor | undefined;
  /** A free dimension is 0. */
  readonly inputs: readonly { name: string; dims: readonly number[] }[];
  readonly outputs: readonly string[];
}

export function readOnnxFile(bytes: Uint8Array): OnnxFile {
  const model = new Message(bytes, allowance(MAX_FIELDS, 'fields'));
  const opset = model.messages(MODEL.opsetImport).find((entry) => isStandard(entry.string(OPSET.domain)));
  if (!opset || !model.has(MODEL.graph)) throw new Error('it lacks a graph or an operator set');
  const graph = model.message(MODEL.graph);
  allowance(MAX_NODES, 'nodes')(graph.chunks(GRAPH.node).length);
  const constants = new Map(graph.messages(GRAPH.initializer).map((tensor) => [tensorName(tensor), tensor]));
  const nodes: OnnxNode[] = [];
  for (const message of graph.messages(GRAPH.node)) {
    const node = readNode(message);
    const tensor = constantOf(node, message, constants);
    if (tensor) constants.set(node.outputs[0], tensor);
    else nodes.push(node);
  }
  const spendWeights = allowance(MAX_WEIGHTS, 'weights');
  const inputs = graph.messages(GRAPH.input).map(readInput);
  return {
    opset: opset.integer(OPSET.version),
    nodes,
    constant: (name) => {
      const tensor = constants.get(name);
      return tensor && readTensor(name, tensor, spendWeights);
    },
    // Some exporters list the weights among the inputs too.
    inputs: inputs.filter(({ name }) => !constants.has(name)),
    outputs: graph.messages(GRAPH.output).map((output) => output.string(VALUE_INFO.name)),
  };
}

/** PyTorch's exporter gives a Resize's scales by a Constant, and a tensor that equals another by an Identity. */
function constantOf(node: OnnxNode, message: Message, constants: ReadonlyMap<string, Message>): Message | undefined {
  if (node.operator === 'Identity') return constants.get(node.inputs[0]);
  if (node.operator !== 'Constant') return undefined;
  const value = message.message(NODE.attribute);
  if (value.has(ATTRIBUTE.t)) return value.message(ATTRIBUTE.t);
  throw new OnnxRefusal(`has Constant at node "${node.name}", which needs a tensor as its value`);
}

function isStandard(domain: string): boolean {
  return domain === '' || domain === 'ai.onnx';
}

function readInput(input: Message): OnnxFile['inputs'][number] {
  const dims = input.message(VALUE_INFO.type).message(TYPE.tensorType).message(TYPE.shape).messages(TYPE.dim);
  return { name: input.string(VALUE_INFO.name), dims: dims.map((dim) => dim.integer(TYPE.dimValue)) };
}

function readNode(node: Message): OnnxNode {
  const domain = node.string(NODE.domain);
  const outputs = node.strings(NODE.output).filter(Boolean);
  const attributes = node.messages(NODE.attribute).map((attribute): [string, string] => {
    const integers = [...attribute.integers(ATTRIBUTE.i), ...attribute.integers(ATTRIBUTE.ints)];
    return [attribute.string(ATTRIBUTE.name), attribute.string(ATTRIBUTE.s) || integers.join()];
  });
  return {
    name: node.string(NODE.name) || outputs[0],
    operator: (isStandard(domain) ? '' : `${domain}.`) + node.string(NODE.opType),
    inputs: node.strings(NODE.input),
    outputs,
    attributes: new Map(attributes),
  };
}
