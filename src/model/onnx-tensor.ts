import { decodeHalf, decodeHalves } from '../half.ts';
import { joinBytes } from '../image/byte-source.ts';
import { OnnxRefusal } from './limits.ts';
import type { Message } from './protobuf.ts';

const TENSOR = { dims: 1, dataType: 2, floatData: 4, int32Data: 5, name: 8, rawData: 9, dataLocation: 14 };
const DATA_TYPE = { float: 1, float16: 10 };

export interface OnnxTensor {
  readonly dims: readonly number[];
  readonly values: Float32Array;
}

export function tensorName(tensor: Message): string {
  return tensor.string(TENSOR.name);
}

/** `spend` hears how many values there are before they are allocated. */
export function readTensor(name: string, tensor: Message, spend: (values: number) => void): OnnxTensor {
  const type = tensor.integer(TENSOR.dataType);
  if (tensor.integer(TENSOR.dataLocation) !== 0) {
    throw new OnnxRefusal(`keeps "${name}" in an external file, and must hold its own weights (external_data=False)`);
  }
  if (type !== DATA_TYPE.float && type !== DATA_TYPE.float16) {
    throw new OnnxRefusal(`has "${name}" of ONNX data type ${type}, where float16 or float is needed`);
  }
  const dims = tensor.integers(TENSOR.dims);
  if (dims.some((dim) => dim < 0)) throw new OnnxRefusal(`has the shape [${dims}] for "${name}"`);
  const count = dims.includes(0) ? 0 : dims.reduce((product, dim) => product * dim, 1);
  spend(count);
  const values = type === DATA_TYPE.float16 ? readHalves(tensor, count) : readFloats(tensor, count);
  if (!values) throw new OnnxRefusal(`has data for "${name}" that does not match its shape [${dims}]`);
  return { dims, values };
}

/** Raw data, or a list, whose bytes are the same. */
function readFloats(tensor: Message, count: number): Float32Array | undefined {
  const chunks = tensor.has(TENSOR.rawData) ? tensor.chunks(TENSOR.rawData).slice(-1) : tensor.chunks(TENSOR.floatData);
  const { buffer } = joinBytes(chunks);
  return buffer.byteLength === 4 * count ? new Float32Array(buffer) : undefined;
}

/** Raw data, or a list of their bit patterns. */
function readHalves(tensor: Message, count: number): Float32Array | undefined {
  const raw = tensor.chunks(TENSOR.rawData).at(-1);
  if (raw) return raw.length === 2 * count ? decodeHalves(raw) : undefined;
  const values = new Float32Array(count);
  let listed = 0;
  tensor.eachInteger(TENSOR.int32Data, (bits) => {
    values[listed++] = decodeHalf(bits);
  });
  return listed === count ? values : undefined;
}
