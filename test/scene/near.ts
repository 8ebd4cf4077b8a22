import { expect } from 'vitest';

/** For `toEqual` against a plain array of numbers. */
export const near = (values, digits = 5) => Array.from(values, (value) => expect.closeTo(value, digits));
