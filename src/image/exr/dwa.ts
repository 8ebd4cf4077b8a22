import { decodeHalves } from '../../half.ts';
import { bytesOf, viewOf } from '../byte-source.ts';
import { CosineDecoder } from './dwa-cosines.ts';
import { CHANNEL_TYPES, type ExrChannel } from './header.ts';
import { decodeHuffman } from './huffman.ts';
import { blockBytes, type ExrBlock, rowsFromPlanes, sampleBytes } from './rows.ts';
import { expandRuns, type Inflate, sumDifferences } from './zip.ts';

const Scheme = { zip: 0, cosines: 1, runs: 2 } as const;
const SIZES_BYTES = 88;

/** How channels whose names end in `suffix` are coded. */
interface Rule {
  readonly suffix: string;
  readonly anyCase: boolean;
  readonly type: ExrChannel['type'];
  readonly scheme: number;
  /** 0 to 2 for the red, green and blue that are coded together, else -1. */
  readonly primary: number;
}

/** Blocks before version 2 hold no rules, and were all coded by these. The last list is of no primary. */
const IMPLIED_RULES = [
  ['r', 'red'],
  ['g', 'grn', 'green'],
  ['b', 'blu', 'blue'],
  ['y', 'by', 'ry', 'a'],
].flatMap((suffixes, i) =>
  suffixes.flatMap((suffix) =>
    CHANNEL_TYPES.filter((type) => type !== 'uint' || suffix === 'a').map((type): Rule => {
      const scheme = suffix === 'a' ? Scheme.runs : Scheme.cosines;
      return { suffix, anyCase: true, type, scheme, primary: i < 3 ? i : -1 };
    }),
  ),
);

/** DWAA and DWAB sort channels by name into three kinds: colours as in JPEG, alpha as runs, the rest deflated. */
export function unpackDwa(packed: Uint8Array, block: ExrBlock, inflate: Inflate): Uint8Array {
  const { channels, width, height } = block;
  const { rules, zipped, runs, cosines } = readSections(packed, block, inflate);
  const chosen = channels.map((channel) => rules.findLast((rule) => applies(rule, channel)));
  const planes: Uint8Array[] = [];
  const decode = (indices: readonly number[]): void => {
    const curved = indices.length === 3 || !channels[indices[0]].perceptuallyLinear;
    for (const [i, halves] of cosines.next(indices.length, curved).entries()) {
      const isHalf = channels[indices[i]].type === 'half';
      planes[indices[i]] = bytesOf(isHalf ? halves : decodeHalves(bytesOf(halves)));
    }
  };
  colorTriples(channels, chosen).forEach(decode);
  let [zippedAt, runsAt] = [0, 0];
  for (const [i, channel] of channels.entries()) {
    const length = sampleBytes(channel) * width * height;
    if (chosen[i]?.scheme === Scheme.cosines) {
      if (!planes[i]) decode([i]);
    } else if (chosen[i]?.scheme === Scheme.runs) {
      planes[i] = joinBytePlanes(runs.subarray(runsAt, runsAt + length), sampleBytes(channel));
      runsAt += length;
    } else {
      planes[i] = zipped.subarray(zippedAt, zippedAt + length);
      zippedAt += length;
    }
  }
  return rowsFromPlanes(block, planes);
}

function readSections(
  packed: Uint8Array,
  block: ExrBlock,
  inflate: Inflate,
): { rules: Rule[]; zipped: Uint8Array; runs: Uint8Array; cosines: CosineDecoder } {
  const view = viewOf(packed);
  const sizes = Array.from({ length: SIZES_BYTES / 8 }, (_, i) => Number(view.getBigUint64(8 * i, true)));
  const [version, zippedBytes, zippedPacked, acPacked, dcPacked, runsPacked, runsCoded, runsBytes, acCount] = sizes;
  const [dcCount, acIsDeflated] = sizes.slice(9);
  const mostBytes = 2 * blockBytes({ ...block, width: block.width + 7, height: block.height + 7 });
  if (version > 2 || Math.max(zippedBytes, runsCoded, runsBytes, 2 * acCount, 2 * dcCount) > mostBytes) {
    throw new Error('The sizes do not fit the block.');
  }
  let offset = SIZES_BYTES + (version < 2 ? 0 : view.getUint16(SIZES_BYTES, true));
  const rules = version < 2 ? IMPLIED_RULES : readRules(packed.subarray(SIZES_BYTES + 2, offset));
  const [zipped, ac, dc, runs] = [zippedPacked, acPacked, dcPacked, runsPacked].map((length) => {
    offset += length;
    return packed.subarray(offset - length, offset);
  });
  const open = (section: Uint8Array, length: number): Uint8Array => (length ? inflate(section, length) : section);
  const words = (bytes: Uint8Array): Uint16Array => new Uint16Array(new Uint8Array(bytes).buffer);
  const acWords = acIsDeflated || !acCount ? words(open(ac, 2 * acCount)) : decodeHuffman(ac, acCount);
  return {
    rules,
    zipped: open(zipped, zippedBytes),
    runs: expandRuns(open(runs, runsCoded), runsBytes),
    cosines: new CosineDecoder(block, words(sumDifferences(open(dc, 2 * dcCount))), acWords),
  };
}

function readRules(bytes: Uint8Array): Rule[] {
  const rules: Rule[] = [];
  for (let start = 0, end = bytes.indexOf(0); end >= 0; start = end + 3, end = bytes.indexOf(0, start)) {
    const flags = bytes[end + 1];
    rules.push({
      suffix: new TextDecoder().decode(bytes.subarray(start, end)),
      anyCase: (flags & 1) !== 0,
      type: CHANNEL_TYPES[bytes[end + 2]],
      scheme: (flags >> 2) & 3,
      primary: (flags >> 4) - 1,
    });
  }
  return rules;
}

function applies({ suffix, anyCase, type }: Rule, channel: ExrChannel): boolean {
  const ending = channel.name.slice(channel.name.lastIndexOf('.') + 1);
  return type === channel.type && suffix === (anyCase ? ending.toLowerCase() : ending);
}

/** The indices of each layer's red, green and blue, in the order in which the layers first occur. */
function colorTriples(channels: readonly ExrChannel[], rules: readonly (Rule | undefined)[]): number[][] {
  const layers = new Map<string, number[]>();
  for (const [i, { name }] of channels.entries()) {
    const layer = name.slice(0, name.lastIndexOf('.') + 1);
    const triple = layers.get(layer) ?? [-1, -1, -1];
    const primary = rules[i]?.primary ?? -1;
    if (primary >= 0 && primary < 3) triple[primary] = i;
    layers.set(layer, triple);
  }
  return [...layers.values()].filter((triple) => !triple.includes(-1));
}

function joinBytePlanes(planes: Uint8Array, size: number): Uint8Array {
  const count = planes.length / size;
  const bytes = new Uint8Array(planes.length);
  for (let byte = 0; byte < size; byte++) {
    for (let i = 0; i < count; i++) bytes[i * size + byte] = planes[byte * count + i];
  }
  return bytes;
}
