import { messageOf, SteadylightError } from '../error.ts';
import { EXPORT_REMEDY, type Graph, type GraphNode, MAX_LEVEL } from './graph.ts';
import { LimitRefusal, MAX_CHANNELS, OnnxRefusal } from './limits.ts';
import { type OnnxFile, readOnnxFile } from './onnx-file.ts';
import { checkNode, refuse } from './onnx-operators.ts';

/** Before this version, Resize has other inputs and Add other attributes. */
const MIN_OPSET = 11;
const MAX_PROBLEM_LENGTH = 400;

/** Reads and checks an ONNX file. `name` stands for it in errors. */
export function parseGraph(name: string, bytes: Uint8Array): Graph {
  try {
    return { name, ...checkGraph(readOnnxFile(bytes)) };
  } catch (cause) {
    const problem = cause instanceof OnnxRefusal ? cause.message : `is truncated or not ONNX: ${messageOf(cause)}`;
    // It quotes names from the file, which may be long and hold any bytes.
    const found = `${name} ${problem.slice(0, MAX_PROBLEM_LENGTH).replace(/\p{Cc}/gu, '?')}`;
    if (cause instanceof LimitRefusal) throw new SteadylightError('limit', `${found}. Use a smaller network.`);
    throw new SteadylightError('bad-model', `${found}. ${EXPORT_REMEDY}`, { cause });
  }
}

function checkGraph(file: OnnxFile): Omit<Graph, 'name'> {
  if (file.opset < MIN_OPSET) throw new OnnxRefusal(`uses opset ${file.opset}, where ${MIN_OPSET} is the oldest read`);
  const input = checkInput(file);
  const images = new Map([[input.name, input]]);
  const nodes = file.nodes.map((node) => {
    const checked = checkNode({
      node,
      image: (name) => images.get(name) ?? refuse(node, `reads "${name}", an image that no earlier node gives`),
      constant: (name) => file.constant(name) ?? refuse(node, `needs "${name}" to be a constant`),
    });
    if (checked.level < 0 || checked.level > MAX_LEVEL) {
      refuse(node, `gives an image larger than the input or smaller than 1/${2 ** MAX_LEVEL} of it`);
    }
    if (checked.channels > MAX_CHANNELS) {
      throw new LimitRefusal(
        `has ${checked.channels} channels at node "${node.name}", and the limit is ${MAX_CHANNELS}`,
      );
    }
    const [output] = node.outputs;
    if (images.has(output)) refuse(node, `gives "${output}" a second time`);
    const graphNode = { ...checked, name: node.name };
    images.set(output, graphNode);
    return graphNode;
  });
  const outputs = file.outputs.map((name): [string, GraphNode] => {
    const node = images.get(name);
    if (!node) throw new OnnxRefusal(`has no node that gives its output "${name}"`);
    return [name, node];
  });
  return { input, nodes, outputs: Object.fromEntries(outputs) };
}

function checkInput({ inputs }: OnnxFile): GraphNode {
  if (inputs.length !== 1) throw new OnnxRefusal(`has ${inputs.length} inputs, where 1 is needed`);
  const [{ name, dims }] = inputs;
  const [batch, channels, height, width] = dims;
  if (dims.length !== 4 || batch > 1 || channels < 1 || height > 0 || width > 0) {
    const shape = dims.map((dim) => dim || 'free').join(', ');
    throw new OnnxRefusal(`has an input of shape [${shape}], where [1, channels, free, free] is needed`);
  }
  return { op: 'Input', name, inputs: [], channels, level: 0 };
}
