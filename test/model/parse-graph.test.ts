import { expect, test } from 'vitest';
import { SteadylightError } from '../../src/error.ts';
import { parseGraph } from '../../src/model/parse-graph.ts';
import { seededRandom } from '../support/gpu.ts';
import { constant, conv, maxPool, node, onnxFile, resize } from '../support/onnx.ts';

const parse = (nodes, options) => parseGraph('net.onnx', onnxFile(nodes, options));
const convWith = (fields) => node('Conv', ['x', 'w'], 'y', {}, [constant('w', [1, 4, 1, 1], [], fields)]);
const U_NET = [
  conv('x', 'a', [4, 2, 3]),
  maxPool('a', 'b'),
  resize('b', 'c'),
  node('Concat', ['c', 'x'], 'd', { axis: -3 }),
  conv('d', 'e', [6, 4, 2]),
  node('DepthToSpace', ['e'], 'y', { blocksize: 2 }),
];

test("follows shapes through a graph, with ONNX's defaults", () => {
  const { nodes, outputs } = parse(U_NET);
  expect(nodes.map(({ channels, level }) => `${channels}@${level}`).join(' ')).toBe('2@0 2@1 2@0 6@0 4@1 1@0');
  expect(outputs.y.mode).toBe('DCR');
  expect([...nodes[0].biases]).toEqual([0, 0]);
});

test.each([
  ['a list of floats', { 9: [], 4: new Uint8Array(Float32Array.of(1, -2, 0.5, 0).buffer) }],
  ['a list of half bit patterns', { 9: [], 2: 10, 5: [0x3c00, 0xc000, 0x3800, 0] }],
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
  ['auto_pad = SAME_UPPER', [conv('x', 'y', [4, 4, 1], { auto_pad: 'SAME_UPPER' })]],
  ['shape [4,4,5,5]', [conv('x', 'y', [4, 4, 5])]],
  ['expects 3 channels and gets 4', [conv('x', 'y', [3, 4, 1])]],
  ['the weight NaN', [conv('x', 'y', [4, 4, 1], { weight: Number.NaN })]],
  ['the weight -70000', [conv('x', 'y', [4, 4, 1], { weight: -70000 })]],
  ['0 bytes for "w"', [convWith({ 1: [2 ** 30, 2 ** 30, 1, 1] })]],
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

test('a damaged file gives a graph or our own error (seed 1)', () => {
  const random = seededRandom(1);
  const errors = [];
  for (let i = 0; i < 2000; i++) {
    const bytes = onnxFile(U_NET);
    bytes[Math.floor(random() * bytes.length)] = random() * 256;
    try {
      parseGraph('net.onnx', bytes);
    } catch (error) {
      errors.push(error);
    }
  }
  expect(errors.length).toBeGreaterThan(500);
  expect(errors.filter((error) => !(error instanceof SteadylightError) || error.cause instanceof TypeError)).toEqual(
    [],
  );
});
