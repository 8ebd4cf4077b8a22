// Field numbers and enumerations are those of onnx.proto.
import { PbfWriter } from 'pbf';
import { encodeHalves } from '../../half.ts';
import type { GraphNode } from '../../model/graph.ts';
import type { BoundGraph, LibraryTier } from '../library/backend.ts';

export const INPUT_NAME = 'input';
export const outputName = (name: string): string => `output/${name}`;

const IR_VERSION = 8;
const OPSET = 17;
const DATA_TYPES = { f32: 1, f16: 10 };
/** ONNX Runtime's Resize works out coordinates in the tensor's type, and f16 has no halves from 1024 on. */
const MAX_F16_RESIZE_SIDE = 2048;
const TO_CHANNELS_FIRST = { perm: [0, 3, 1, 2] };
const TO_CHANNELS_LAST = { perm: [0, 2, 3, 1] };
const ATTRIBUTE_TYPES = { integer: 2, string: 3, integers: 7 };

type Value = number | string | Uint8Array;
type Attributes = Readonly<Record<string, number | string | readonly number[]>>;

/**
 * A checked graph as an ONNX model in a tier's precision, with its input and outputs channels last. ONNX Runtime
 * cannot change a file's precision, and works channels last inside, where it cancels the transposes written here.
 */
export function writeModel({ graph, tier, capacity }: BoundGraph): Uint8Array {
  const canResize = ({ level }: GraphNode): boolean =>
    tier === 'f32' || Math.max(capacity.width, capacity.height) >> level <= MAX_F16_RESIZE_SIDE;
  const names = new Map([graph.input, ...graph.nodes].map((node, index) => [node, `image/${index}`]));
  const nameOf = (node: GraphNode): string => names.get(node) as string;
  const initializers: Uint8Array[] = [];
  const constant = (dims: number[], values: ArrayLike<number>, type = tier): string => {
    const name = `constant/${initializers.length}`;
    const { buffer } = type === 'f16' ? encodeHalves(values) : new Float32Array(values);
    initializers.push(message({ 1: dims, 2: DATA_TYPES[type], 8: name, 9: new Uint8Array(buffer) }));
    return name;
  };
  const outputs = Object.entries(graph.outputs);
  const nodes = [
    operator('Transpose', [INPUT_NAME], nameOf(graph.input), TO_CHANNELS_FIRST),
    ...graph.nodes.flatMap((node) => {
      const inputs = node.inputs.map(nameOf);
      if (node.op === 'Resize' && !canResize(node)) return upsamplingByCopies(inputs[0], nameOf(node));
      if (node.op === 'Resize') return upsampling(inputs[0], constant([4], [1, 2, 2, 1], 'f32'), nameOf(node));
      if (node.op === 'Conv') {
        const dims = [node.channels, node.inputs[0].channels, node.kernelSize, node.kernelSize];
        inputs.push(constant(dims, node.weights), constant([node.channels], node.biases));
      }
      return operator(node.op, inputs, nameOf(node), attributesOf(node));
    }),
    ...outputs.map(([name, node]) => operator('Transpose', [nameOf(node)], outputName(name), TO_CHANNELS_LAST)),
  ];
  const graphMessage = message({
    1: nodes,
    2: graph.name,
    5: initializers,
    11: imageInfo(INPUT_NAME, graph.input, tier),
    12: outputs.map(([name, node]) => imageInfo(outputName(name), node, tier)),
  });
  return message({ 1: IR_VERSION, 7: graphMessage, 8: message({ 2: OPSET }) });
}

/** ONNX Runtime leaves a Resize in the layout that it is given, and would transpose three images for each. */
function upsampling(input: string, scales: string, output: string): Uint8Array[] {
  const [small, large] = [`${output}/small`, `${output}/large`];
  const nearest = { mode: 'nearest', coordinate_transformation_mode: 'asymmetric', nearest_mode: 'floor' };
  return [
    operator('Transpose', [input], small, TO_CHANNELS_LAST),
    operator('Resize', [small, '', scales], large, nearest),
    operator('Transpose', [large], output, TO_CHANNELS_FIRST),
  ];
}

function upsamplingByCopies(input: string, output: string): Uint8Array[] {
  const copies = `${output}/copies`;
  return [
    operator('Concat', Array(4).fill(input), copies, { axis: 1 }),
    operator('DepthToSpace', [copies], output, { blocksize: 2, mode: 'DCR' }),
  ];
}

function attributesOf(node: GraphNode): Attributes {
  const window = (size: number): Attributes => ({
    kernel_shape: [size, size],
    strides: size === 2 ? [2, 2] : [1, 1],
    pads: Array(4).fill(size === 3 ? 1 : 0),
  });
  switch (node.op) {
    case 'Conv':
      return window(node.kernelSize);
    case 'MaxPool':
      return window(2);
    case 'Concat':
      return { axis: 1 };
    case 'DepthToSpace':
      return { blocksize: 2, mode: node.mode };
    default:
      return {};
  }
}

function operator(type: string, inputs: readonly string[], output: string, attributes: Attributes): Uint8Array {
  const written = Object.entries(attributes).map(([name, value]) => {
    if (typeof value === 'number') return message({ 1: name, 3: value, 20: ATTRIBUTE_TYPES.integer });
    if (typeof value === 'string') return message({ 1: name, 4: value, 20: ATTRIBUTE_TYPES.string });
    return message({ 1: name, 8: value, 20: ATTRIBUTE_TYPES.integers });
  });
  return message({ 1: inputs, 2: output, 3: output, 4: type, 5: written });
}

function imageInfo(name: string, { channels, level }: GraphNode, tier: LibraryTier): Uint8Array {
  const dims = [{ 1: 1 }, { 2: `height${level}` }, { 2: `width${level}` }, { 1: channels }].map(message);
  const tensorType = message({ 1: DATA_TYPES[tier], 2: message({ 1: dims }) });
  return message({ 1: name, 2: message({ 1: tensorType }) });
}

/** A protobuf message from its fields by number. A list repeats its field. */
function message(fields: Partial<Record<number, Value | readonly Value[]>>): Uint8Array {
  const writer = new PbfWriter();
  for (const [field, values] of Object.entries(fields)) {
    for (const value of [values].flat()) {
      if (typeof value === 'number') writer.writeVarintField(Number(field), value);
      else if (typeof value === 'string') writer.writeStringField(Number(field), value);
      else if (value) writer.writeBytesField(Number(field), value);
    }
  }
  return writer.finish();
}
