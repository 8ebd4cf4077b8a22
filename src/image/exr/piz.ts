import { bytesOf, viewOf } from '../byte-source.ts';
import { decodeHuffman } from './huffman.ts';
import { blockBytes, type ExrBlock, rowsFromPlanes, sampleBytes } from './rows.ts';

/** Turns the mean at `low` and the difference at `high` back into two values. */
type Unpair = (words: Uint16Array, low: number, high: number) => void;

/** PIZ numbers the 16-bit words that occur, takes a Haar wavelet of each channel, and Huffman codes the result. */
export function unpackPiz(packed: Uint8Array, block: ExrBlock): Uint8Array {
  const view = viewOf(packed);
  const [firstByte, lastByte] = [view.getUint16(0, true), view.getUint16(2, true)];
  const bitmap = packed.subarray(4, 4 + Math.max(lastByte - firstByte + 1, 0));
  const wordOfNumber = new Uint16Array(0x10000);
  // The word 0 always has the number 0.
  let lastNumber = 0;
  for (let bit = firstByte === 0 ? 1 : 0; bit < 8 * bitmap.length; bit++) {
    if ((bitmap[bit >> 3] >> (bit & 7)) & 1) wordOfNumber[++lastNumber] = 8 * firstByte + bit;
  }
  const start = 8 + bitmap.length;
  const words = decodeHuffman(packed.subarray(start, start + view.getUint32(start - 4, true)), blockBytes(block) / 2);

  let offset = 0;
  const planes = block.channels.map((channel) => {
    const wordsPerSample = sampleBytes(channel) / 2;
    const plane = words.subarray(offset, offset + wordsPerSample * block.width * block.height);
    offset += plane.length;
    for (let word = 0; word < wordsPerSample; word++) {
      invertWavelet(plane.subarray(word), block, wordsPerSample, lastNumber < 1 << 14 ? unpairSigned : unpairModular);
    }
    for (let i = 0; i < plane.length; i++) plane[i] = wordOfNumber[plane[i]];
    return bytesOf(plane);
  });
  return rowsFromPlanes(block, planes);
}

function invertWavelet(words: Uint16Array, { width, height }: ExrBlock, stride: number, unpair: Unpair): void {
  const coarsestCell = 1 << (31 - Math.clz32(Math.min(width, height)));
  for (let step = coarsestCell >> 1; step >= 1; step >>= 1) {
    const [right, down] = [step * stride, step * stride * width];
    for (let y = 0; y + step <= height; y += 2 * step) {
      const hasBelow = y + 2 * step <= height;
      for (let x = 0, at = y * width * stride; x + step <= width; x += 2 * step, at += 2 * right) {
        const hasRight = x + 2 * step <= width;
        if (hasBelow) unpair(words, at, at + down);
        if (hasBelow && hasRight) unpair(words, at + right, at + right + down);
        if (hasRight) unpair(words, at, at + right);
        if (hasBelow && hasRight) unpair(words, at + down, at + down + right);
      }
    }
  }
}

function unpairSigned(words: Uint16Array, low: number, high: number): void {
  const difference = (words[high] << 16) >> 16;
  const first = words[low] + (difference & 1) + (difference >> 1);
  words[low] = first;
  words[high] = first - difference;
}

function unpairModular(words: Uint16Array, low: number, high: number): void {
  const second = words[low] - (words[high] >> 1);
  words[low] = words[high] + second - 0x8000;
  words[high] = second;
}
