import { expect, test } from 'vitest';
import { decodeHalves, encodeHalf, encodeHalves, halfValues } from '../src/half.ts';

const everyHalf = Uint16Array.from({ length: 2 ** 16 }, (_, bits) => bits);
const values = Float32Array.from(new Float16Array(everyHalf.buffer));

test('every half decodes as Float16Array has it, signed zeros included', () => {
  for (const decoded of [decodeHalves(new Uint8Array(everyHalf.buffer)), halfValues()]) {
    expect(values.findIndex((value, i) => !Object.is(value, decoded[i]))).toBe(-1);
  }
});

test('every half, every tie and their neighbours round as Float16Array rounds them', () => {
  const between = (share) => values.map((value, i) => value + share * (values[i + 1] - value));
  const extremes = Float32Array.of(65519.99, 65520, -1e30, 1e-30, -1e-45);
  for (const floats of [values, between(0.499), between(0.5), between(0.501), extremes]) {
    const expected = new Uint16Array(new Float16Array(floats).buffer);
    const isWrong = (bits, i) => (Number.isNaN(floats[i]) ? bits !== 0x7e00 : bits !== expected[i]);
    expect(encodeHalves(floats).findIndex(isWrong)).toBe(-1);
  }
});

test('a double is rounded to an f32 first, as a GPU would have held it', () => {
  expect(encodeHalf(1 + 2 ** -11 + 2 ** -40)).toBe(encodeHalf(1));
});

test('halves decode from an odd address', () => {
  expect([...decodeHalves(Uint8Array.of(0xff, 0x00, 0x3c, 0x00, 0xc0).subarray(1))]).toEqual([1, -2]);
});
