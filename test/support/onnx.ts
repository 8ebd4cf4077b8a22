import { PbfWriter } from 'pbf';

/** Encodes `{ fieldNumber: value }`. A value is an integer, text, bytes, another such object, or a list of those. */
function encode(fields) {
  const writer = new PbfWriter();
  for (const [field, values] of Object.entries(fields)) {
    for (const value of [values ?? []].flat()) {
      if (typeof value === 'number') writer.writeVarintField(+field, value);
      else if (typeof value === 'string') writer.writeStringField(+field, value);
      else writer.writeBytesField(+field, value instanceof Uint8Array ? value : encode(value));
    }
  }
  return writer.finish();
}

/** A float initializer. `fields` replaces parts of its TensorProto. */
export function constant(name, dims, values, fields = {}) {
  return { 1: dims, 2: 1, 8: name, 9: new Uint8Array(Float32Array.from(values).buffer), ...fields };
}

export function node(operator, inputs, output, attributes = {}, constants = []) {
  const encoded = Object.entries(attributes).map(([name, value]) => ({
    1: name,
    [typeof value === 'string' ? 4 : Array.isArray(value) ? 8 : 3]: value,
  }));
  return { proto: { 1: inputs, 2: output, 4: operator, 5: encoded }, constants };
}

/** A convolution without biases whose weights are all `weight`. */
export function conv(input, output, [inputs, outputs, size], { weight = 1, ...attributes } = {}) {
  const window = { 1: {}, 2: { strides: [2, 2] }, 3: { pads: [1, 1, 1, 1] } }[size];
  const values = new Array(outputs * inputs * size * size).fill(weight);
  const weights = constant(`${output}.weight`, [outputs, inputs, size, size], values);
  return node('Conv', [input, `${output}.weight`], output, { ...window, ...attributes }, [weights]);
}

export function maxPool(input, output, attributes = {}) {
  return node('MaxPool', [input], output, { kernel_shape: [2, 2], strides: [2, 2], ...attributes });
}

export function resize(input, output, { scales = [1, 1, 2, 2], ...attributes } = {}) {
  const name = `${output}.scales`;
  return node('Resize', [input, '', name], output, attributes, [constant(name, [scales.length], scales)]);
}

/** The bytes of a model whose input is "x". */
export function onnxFile(nodes, { shape = [1, 4, 'height', 'width'], outputs = ['y'], opset = 17 } = {}) {
  const dims = shape.map((dim) => ({ [typeof dim === 'number' ? 1 : 2]: dim }));
  const graph = {
    1: nodes.map(({ proto }) => proto),
    5: nodes.flatMap(({ constants }) => constants),
    11: { 1: 'x', 2: { 1: { 1: 1, 2: { 1: dims } } } },
    12: outputs.map((name) => ({ 1: name })),
  };
  return encode({ 1: 8, 7: graph, 8: { 2: opset } });
}

/** Four channels in, and nearly every operator. */
export const U_NET = [
  conv('x', 'a', [4, 2, 3]),
  maxPool('a', 'b'),
  resize('b', 'c'),
  node('Concat', ['c', 'x'], 'd', { axis: -3 }),
  conv('d', 'e', [6, 4, 2]),
  node('DepthToSpace', ['e'], 'y', { blocksize: 2 }),
];
