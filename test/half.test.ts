import { Float16Array } from '@petamoriken/float16';
import { expect, test } from 'vitest';
import { decodeHalves, encodeHalves, halfValues } from '../src/half.ts';

const everyHalf = Uint16Array.from({ length: 2 ** 16 }, (_, bits) => bits);
const values = Float32Array.from(new Float16Array(everyHalf.buffer));

test('every half decodes as the polyfill has it, signed zeros included', () => {
  for (const decoded of [decodeHalves(new Uint8Array(everyHalf.buffer)), halfValues()]) {
    expect(values.findIndex((value, i) => !Object.is(value, decoded[i]))).toBe(-1);
  }
});

test('every half, every tie and their neighbours round as the polyfill rounds them', () => {
  const between = (share) => values.map((value, i) => value + share * (values[i + 1] - value));
  const extremes = Float32Array.of(65519.99, 65520, -1e30, 1e-30, -1e-45);
  for (const floats of [values, between(0.499), between(0.5), between(0.501), extremes]) {
    const expected = new Uint16Array(new Float16Array(floats).buffer);
    const isWrong = (bits, i) => (Number.isNaN(floats[i]) ? bits !== 0x7e00 : bits !== expected[i]);
    expect(encodeHalves(floats).findIndex(isWrong)).toBe(-1);
  }
});
