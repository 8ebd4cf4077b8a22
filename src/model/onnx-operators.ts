import { MAX_HALF } from '../half.ts';
import type { GraphNode, Operation, Shape, ShuffleMode } from './graph.ts';
import { OnnxRefusal } from './limits.ts';
import type { OnnxNode } from './onnx-file.ts';
import type { OnnxTensor } from './onnx-tensor.ts';

/** An ONNX node, with the means to look up its inputs. */
export interface NodeContext {
  readonly node: OnnxNode;
  image(name: string): GraphNode;
  constant(name: string): OnnxTensor;
}

type Checked = Operation & Shape & Pick<GraphNode, 'inputs'>;

/** ONNX's default for an attribute, and the values that we run. Without `allowed`, its value has no effect here. */
type AttributeRules = Readonly<Record<string, { fallback?: string; allowed?: readonly string[] }>>;

const only = (value: string): AttributeRules[string] => ({ fallback: value, allowed: [value] });

/** They differ only for a fractional size, or an output of one pixel. */
const HALF_PIXEL_MODES = ['half_pixel', 'pytorch_half_pixel', 'half_pixel_symmetric'];

const OPERATORS = new Map<string, (context: NodeContext) => Checked>([
  ['Conv', checkConv],
  ['Relu', checkRelu],
  ['MaxPool', checkMaxPool],
  ['Resize', checkResize],
  ['Concat', checkConcat],
  ['Add', checkAdd],
  ['DepthToSpace', checkDepthToSpace],
]);

/** The node's operation and shape, if it is one that we run exactly as ONNX specifies. */
export function checkNode(context: NodeContext): Checked {
  const { node } = context;
  const check = OPERATORS.get(node.operator);
  if (!check) refuse(node, `is not a supported operator (those are ${[...OPERATORS.keys()].join(', ')})`);
  if (node.outputs.length !== 1) refuse(node, `has ${node.outputs.length} outputs, where 1 is supported`);
  return check(context);
}

export function refuse(node: OnnxNode, problem: string): never {
  throw new OnnxRefusal(`has ${node.operator} at node "${node.name}", which ${problem}`);
}

function checkAttributes(node: OnnxNode, rules: AttributeRules): void {
  for (const name of node.attributes.keys()) {
    if (!Object.hasOwn(rules, name)) refuse(node, `has the unsupported attribute ${name}`);
  }
  for (const [name, { fallback = 'nothing', allowed }] of Object.entries(rules)) {
    const value = node.attributes.get(name) ?? fallback;
    if (allowed?.includes(value) === false) refuse(node, `has ${name} = ${value}, and needs ${allowed.join(' or ')}`);
  }
}

/** Sizes are even, so both kinds of SAME pad a 3x3 window by 1 and the others not at all. */
function windowRules(node: OnnxNode, size: number): AttributeRules {
  const pads = size === 3 ? '1,1,1,1' : '0,0,0,0';
  const isSame = node.attributes.get('auto_pad')?.startsWith('SAME');
  return {
    auto_pad: { fallback: 'NOTSET', allowed: ['NOTSET', 'SAME_UPPER', 'SAME_LOWER', ...(size === 3 ? [] : ['VALID'])] },
    dilations: only('1,1'),
    pads: { fallback: isSame ? pads : '0,0,0,0', allowed: [pads] },
    strides: { fallback: '1,1', allowed: [size === 2 ? '2,2' : '1,1'] },
  };
}

/** The first input of a node that may have `maxInputs`. */
function firstImage({ node, image }: NodeContext, maxInputs = 1): GraphNode {
  if (node.inputs.length > maxInputs) refuse(node, `has ${node.inputs.length} inputs, and takes ${maxInputs} at most`);
  return image(node.inputs[0]);
}

function checkConv(context: NodeContext): Checked {
  const { node, constant } = context;
  const input = firstImage(context, 3);
  const { dims, values: weights } = constant(node.inputs[1]);
  const [channels, inputChannels, kernelSize, width] = dims;
  if (dims.length !== 4 || !weights.length || width !== kernelSize || kernelSize > 3) {
    refuse(node, `has weights of shape [${dims}], where 1x1, 2x2 and 3x3 kernels are supported`);
  }
  checkAttributes(node, { group: only('1'), kernel_shape: only(`${width},${width}`), ...windowRules(node, width) });
  if (inputChannels !== input.channels) refuse(node, `expects ${inputChannels} channels and gets ${input.channels}`);
  const biases = node.inputs[2] ? constant(node.inputs[2]).values : new Float32Array(channels);
  if (biases.length !== channels) refuse(node, `has ${biases.length} biases for ${channels} channels`);
  for (const values of [weights, biases]) {
    for (const value of values) {
      if (!(Math.abs(value) <= MAX_HALF)) refuse(node, `has the weight ${value}, where all must be finite in f16`);
    }
  }
  const level = input.level + (kernelSize === 2 ? 1 : 0);
  return { op: 'Conv', kernelSize: kernelSize as 1 | 2 | 3, weights, biases, inputs: [input], channels, level };
}

function checkRelu(context: NodeContext): Checked {
  checkAttributes(context.node, {});
  const input = firstImage(context);
  return { op: 'Relu', inputs: [input], channels: input.channels, level: input.level };
}

function checkMaxPool(context: NodeContext): Checked {
  // Sizes are even, so rounding does not matter; the storage order is that of the indices, a second output.
  const rules = {
    kernel_shape: { allowed: ['2,2'] },
    ...windowRules(context.node, 2),
    ceil_mode: {},
    storage_order: {},
  };
  checkAttributes(context.node, rules);
  const input = firstImage(context);
  return { op: 'MaxPool', inputs: [input], channels: input.channels, level: input.level + 1 };
}

function checkResize(context: NodeContext): Checked {
  const { node, constant } = context;
  const input = firstImage(context, 4);
  // Output pixel x lies at x / 2 when asymmetric, else at x / 2 - 1/4. These roundings all give floor(x / 2).
  const isAsymmetric = node.attributes.get('coordinate_transformation_mode') === 'asymmetric';
  const roundings = ['round_prefer_floor', isAsymmetric ? 'floor' : 'round_prefer_ceil'];
  checkAttributes(node, {
    mode: only('nearest'),
    coordinate_transformation_mode: { fallback: 'half_pixel', allowed: ['asymmetric', ...HALF_PIXEL_MODES] },
    nearest_mode: { fallback: 'round_prefer_floor', allowed: roundings },
    axes: { fallback: '0,1,2,3', allowed: ['0,1,2,3', '2,3', '-2,-1'] },
    antialias: {},
    cubic_coeff_a: {},
    exclude_outside: {},
    extrapolation_value: {},
    keep_aspect_ratio_policy: {},
  });
  if (!node.inputs[2] || node.inputs[3]) refuse(node, 'is given sizes, and needs scales');
  const needed = node.attributes.get('axes')?.split(',').length === 2 ? '2,2' : '1,1,2,2';
  // One more than may be there, so that a long list is refused without being spelt out.
  const scales = constant(node.inputs[2]).values.subarray(0, 5).join();
  if (scales !== needed) refuse(node, `has scales = ${scales}, and needs ${needed}`);
  return { op: 'Resize', inputs: [input], channels: input.channels, level: input.level - 1 };
}

function checkConcat({ node, image }: NodeContext): Checked {
  checkAttributes(node, { axis: { allowed: ['1', '-3'] } });
  const inputs = node.inputs.map(image);
  const levels = new Set(inputs.map(({ level }) => level));
  if (levels.size !== 1) refuse(node, 'needs images of one size');
  const channels = inputs.reduce((sum, input) => sum + input.channels, 0);
  return { op: 'Concat', inputs, channels, level: inputs[0].level };
}

function checkAdd(context: NodeContext): Checked {
  const { node, image } = context;
  checkAttributes(node, {});
  const inputs = [firstImage(context, 2), image(node.inputs[1])];
  const [{ channels, level }, other] = inputs;
  if (other.channels !== channels || other.level !== level) refuse(node, 'needs two images of one shape');
  return { op: 'Add', inputs, channels, level };
}

function checkDepthToSpace(context: NodeContext): Checked {
  const { node } = context;
  checkAttributes(node, { blocksize: { allowed: ['2'] }, mode: { fallback: 'DCR', allowed: ['DCR', 'CRD'] } });
  const input = firstImage(context);
  if (input.channels % 4 !== 0) refuse(node, `gets ${input.channels} channels, and needs a multiple of 4`);
  const mode = (node.attributes.get('mode') ?? 'DCR') as ShuffleMode;
  return { op: 'DepthToSpace', mode, inputs: [input], channels: input.channels / 4, level: input.level - 1 };
}
