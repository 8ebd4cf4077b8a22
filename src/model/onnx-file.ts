// The parts of onnx.proto that a convolutional network uses.
import { decodeHalves } from '../half.ts';
import { Message } from './protobuf.ts';

const MODEL = { graph: 7, opsetImport: 8 };
const OPSET = { domain: 1, version: 2 };
const GRAPH = { node: 1, initializer: 5, input: 11, output: 12 };
const NODE = { input: 1, output: 2, name: 3, opType: 4, attribute: 5, domain: 7 };
const ATTRIBUTE = { name: 1, i: 3, s: 4, ints: 8 };
const TENSOR = { dims: 1, dataType: 2, floatData: 4, int32Data: 5, name: 8, rawData: 9, dataLocation: 14 };
const VALUE_INFO = { name: 1, type: 2 };
const TYPE = { tensorType: 1, shape: 2, dim: 1, dimValue: 1 };
const DATA_TYPE = { float: 1, float16: 10 };

/** Why a file cannot be used, as a clause that follows the file's name. */
export class OnnxRefusal extends Error {}

export interface OnnxTensor {
  readonly dims: readonly number[];
  readonly values: Float32Array;
}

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
  readonly nodes: readonly OnnxNode[];
  /** Decoded on demand, so that an unsupported operator is reported before the type of its constants. */
  readonly constants: ReadonlyMap<string, () => OnnxTensor>;
  /** A free dimension is 0. */
  readonly inputs: readonly { name: string; dims: readonly number[] }[];
  readonly outputs: readonly string[];
}

export function readOnnxFile(bytes: Uint8Array): OnnxFile {
  const model = new Message(bytes);
  const opset = model.messages(MODEL.opsetImport).find((entry) => isStandard(entry.string(OPSET.domain)));
  if (!opset || !model.has(MODEL.graph)) throw new Error('it lacks a graph or an operator set');
  const graph = model.message(MODEL.graph);
  const initializers = graph.messages(GRAPH.initializer);
  const constants = new Map(initializers.map((tensor) => [tensor.string(TENSOR.name), () => readTensor(tensor)]));
  const inputs = graph.messages(GRAPH.input).map(readInput);
  return {
    opset: opset.integer(OPSET.version),
    nodes: graph.messages(GRAPH.node).map(readNode),
    constants,
    // Some exporters list the weights among the inputs too.
    inputs: inputs.filter(({ name }) => !constants.has(name)),
    outputs: graph.messages(GRAPH.output).map((output) => output.string(VALUE_INFO.name)),
  };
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

function readTensor(tensor: Message): OnnxTensor {
  const name = tensor.string(TENSOR.name);
  const type = tensor.integer(TENSOR.dataType);
  if (tensor.integer(TENSOR.dataLocation) !== 0) throw new OnnxRefusal(`keeps "${name}" in an external file`);
  if (type !== DATA_TYPE.float && type !== DATA_TYPE.float16) {
    throw new OnnxRefusal(`has "${name}" of ONNX data type ${type}, where float16 or float is needed`);
  }
  const isHalf = type === DATA_TYPE.float16;
  const bytes = tensor.chunks(TENSOR.rawData).at(-1) ?? listedBytes(tensor, isHalf);
  const dims = tensor.integers(TENSOR.dims);
  const count = dims.reduce((product, dim) => product * dim, 1);
  if (dims.some((dim) => dim < 0) || count * (isHalf ? 2 : 4) !== bytes.length) {
    throw new OnnxRefusal(`has ${bytes.length} bytes for "${name}", which do not match its shape [${dims}]`);
  }
  // The copy is aligned.
  return { dims, values: isHalf ? decodeHalves(bytes) : new Float32Array(new Uint8Array(bytes).buffer) };
}

/** Without raw data, floats are a list of their own, and halves are a list of their bit patterns. */
function listedBytes(tensor: Message, isHalf: boolean): Uint8Array {
  if (isHalf) return new Uint8Array(Uint16Array.from(tensor.integers(TENSOR.int32Data)).buffer);
  return Uint8Array.from(tensor.chunks(TENSOR.floatData).flatMap((chunk) => [...chunk]));
}
