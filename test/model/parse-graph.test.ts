import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parseGraph } from '../../src/model/parse-graph.ts';
import { constant, conv, maxPool, node, onnxFile, resize, U_NET } from '../support/onnx.ts';
import { runPython } from '../support/python.ts';
import { temporaryFolder } from '../support/temporary-folder.ts';

const parse = (nodes, options) => parseGraph('net.onnx', onnxFile(nodes, options));
const convWith = (fields) => node('Conv', ['x', 'w'], 'y', {}, [constant('w', [1, 4, 1, 1], [], fields)]);

test("follows shapes through a graph, with ONNX's defaults", () => {
  const { nodes, outputs } = parse(U_NET);
  expect(nodes.map(({ channels, level }) => `${channels}@${level}`).join(' ')).toBe('2@0 2@1 2@0 6@0 4@1 1@0');
  expect(outputs.y.mode).toBe('DCR');
  expect([...nodes[0].biases]).toEqual([0, 0]);
});

test.each([
  ['a list of floats', { 9: [], 4: new Uint8Array(Float32Array.of(1, -2, 0.5, 0).buffer) }],
  ['a list of half bit patterns', { 9: [], 2: 10, 5: [0x3c00, 0xc000, 0x3800, 0] }],
  ['packed half bit patterns', { 9: [], 2: 10, 5: Uint8Array.of(0x80, 0x78, 0x80, 0x80, 3, 0x80, 0x70, 0) }],
  ['raw halves', { 2: 10, 9: new Uint8Array(Uint16Array.of(0x3c00, 0xc000, 0x3800, 0).buffer) }],
])('reads weights stored as %s', (_, fields) => {
  expect([...parse([convWith(fields)]).outputs.y.weights]).toEqual([1, -2, 0.5, 0]);
});

test.each([
  ['Tanh at node "y", which is not a supported operator', [node('Tanh', ['x'], 'y')]],
  ['com.example.Relu', [{ proto: { ...node('Relu', ['x'], 'y').proto, 7: 'com.example' }, constants: [] }]],
  ['unsupported attribute alpha', [node('Relu', ['x'], 'y', { alpha: 1 })]],
  ['dilations = 2,2', [conv('x', 'y', [4, 4, 3], { dilations: [2, 2] })]],
  ['group = 2', [conv('x', 'y', [2, 4, 3], { group: 2 })]],
  ['pads = 0,0,0,0', [conv('x', 'y', [4, 4, 3], { pads: [0, 0, 0, 0] })]],
  ['strides = 2,2', [conv('x', 'y', [4, 4, 3], { strides: [2, 2] })]],
  ['auto_pad = VALID', [conv('x', 'y', [4, 4, 3], { auto_pad: 'VALID' })]],
  ['axes = 1,2', [resize('x', 'y', { axes: [1, 2], scales: [2, 2] })]],
  ['needs a tensor', [node('Constant', [], 'y', { value_int: 1 })]],
  ['Identity at node', [node('Identity', ['x'], 'y')]],
  ['shape [4,4,5,5]', [conv('x', 'y', [4, 4, 5])]],
  ['expects 3 channels and gets 4', [conv('x', 'y', [3, 4, 1])]],
  ['the weight NaN', [conv('x', 'y', [4, 4, 1], { weight: Number.NaN })]],
  ['the weight -70000', [conv('x', 'y', [4, 4, 1], { weight: -70000 })]],
  ['data for "w" that does not match', [convWith({})]],
  ['data for "w" that does not match', [convWith({ 9: [], 2: 10, 5: [0, 0, 0, 0, 0] })]],
  ['external file', [convWith({ 14: 1 })]],
  ['data type 3', [convWith({ 2: 3 })]],
  ['strides = 1,1', [node('MaxPool', ['x'], 'y', { kernel_shape: [2, 2] })]],
  ['mode = linear', [resize('x', 'y', { mode: 'linear' })]],
  ['nearest_mode = floor', [resize('x', 'y', { nearest_mode: 'floor' })]],
  ['scales = 1,1,3,3', [resize('x', 'y', { scales: [1, 1, 3, 3] })]],
  ['larger than the input', [resize('x', 'y')]],
  ['smaller than 1/32', [...'xabcde'].map((name, i) => maxPool(name, 'abcdey'[i]))],
  ['axis = 2', [node('Concat', ['x', 'x'], 'y', { axis: 2 })]],
  ['images of one size', [maxPool('x', 'a'), node('Concat', ['x', 'a'], 'y', { axis: 1 })]],
  ['two images of one shape', [conv('x', 'a', [4, 1, 1]), node('Add', ['x', 'a'], 'y')]],
  ['blocksize = 4', [node('DepthToSpace', ['x'], 'y', { blocksize: 4 })]],
  ['reads "y"', [node('Relu', ['y'], 'y')]],
  ['its output "y"', []],
  ['a name has more than 4096 bytes', [node('Relu', ['x'], 'y'.repeat(4097))]],
  ['opset 9', U_NET, { opset: 9 }],
  ['[1, 4, 64, 64]', U_NET, { shape: [1, 4, 64, 64] }],
])('refuses with "%s"', (message, nodes, options) => {
  expect(() => parse(nodes, options)).toThrow(message);
});

test('refuses a file cut short at any byte', () => {
  const bytes = onnxFile(U_NET);
  for (let length = 0; length < bytes.length; length++) {
    expect(() => parseGraph('net.onnx', bytes.subarray(0, length))).toThrow('net.onnx is truncated or not ONNX');
  }
});

test("reads what PyTorch's own exporter writes", async () => {
  const [folder, opsets] = [temporaryFolder(), [11, 20]];
  await runPython(new URL('torch_export.py', import.meta.url), folder, ...opsets);
  for (const opset of opsets) {
    const { nodes, outputs } = parseGraph('net.onnx', readFileSync(join(folder, `${opset}.onnx`)));
    expect(nodes.map(({ op }) => op).join(' ')).toBe('Conv Relu MaxPool Resize Concat Conv');
    expect([...outputs.y.biases]).toEqual([0.5, 0.5]);
  }
});

test.each([
  ['Resize by axes', resize('a', 'y', { axes: [2, 3], scales: [2, 2] }), 0],
  ['pytorch_half_pixel', resize('a', 'y', { coordinate_transformation_mode: 'pytorch_half_pixel' }), 0],
  ['SAME_LOWER pooling', maxPool('a', 'y', { auto_pad: 'SAME_LOWER' }), 2],
])('takes %s, another spelling of what it runs', (_, last, level) => {
  expect(parse([maxPool('x', 'a'), last]).outputs.y.level).toBe(level);
});

const shared = conv('x', 'y', [2048, 2048, 1], { weight: 0 });
test.each([
  ['more than 1024 nodes', Array(1025).fill(node('Relu', ['x'], 'y'))],
  ['2049 channels at node "y", and the limit is 2048', [conv('x', 'y', [4, 2049, 1])]],
  ['more than 16777216 weights', [convWith({ 1: [2 ** 30, 2 ** 30, 1, 1] })]],
  [
    'more than 16777216 weights',
    [shared, ...[...'abcd'].map((name) => node('Conv', ['x', 'y.weight'], name))],
    { shape: [1, 2048, 'h', 'w'] },
  ],
  ['more than 131072 fields', [convWith({ 1: new Uint8Array(2 ** 24) })]],
  ['more than 131072 fields', [convWith({ 12: Array(2 ** 17).fill('') })]],
])('names the limit in "%s"', (message, nodes, options) => {
  const refusal = { code: 'limit', message: expect.stringContaining(message) };
  expect(() => parse(nodes, options)).toThrow(expect.objectContaining(refusal));
});

test('a name from the file is quoted briefly, on one line', () => {
  expect(() => parse([node('Tanh', ['x'], '\n\x1b'.repeat(1000))])).toThrow(/^[ -~]{1,500}$/);
});
