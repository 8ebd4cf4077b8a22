import { unpackB44 } from './b44.ts';
import { unpackDwa } from './dwa.ts';
import { unpackPiz } from './piz.ts';
import { blockBytes, type ExrBlock } from './rows.ts';
import { expandRuns, type Inflate, sumDifferences, unpackPxr24 } from './zip.ts';

interface Compression {
  /** In each chunk of an image that is not tiled. */
  readonly rows: number;
  readonly unpack: (packed: Uint8Array, block: ExrBlock, inflate: Inflate) => Uint8Array;
}

const unzip: Compression['unpack'] = (packed, block, inflate) => sumDifferences(inflate(packed, blockBytes(block)));

export const UNCOMPRESSED = 0;
export const ZIP = 3;

/** By the format's code: none, RLE, ZIPS, ZIP, PIZ, PXR24, B44, B44A, DWAA and DWAB. */
export const COMPRESSIONS: readonly Compression[] = [
  { rows: 1, unpack: (packed) => packed },
  { rows: 1, unpack: (packed, block) => sumDifferences(expandRuns(packed, blockBytes(block))) },
  { rows: 1, unpack: unzip },
  { rows: 16, unpack: unzip },
  { rows: 32, unpack: unpackPiz },
  { rows: 16, unpack: unpackPxr24 },
  { rows: 32, unpack: unpackB44 },
  { rows: 32, unpack: unpackB44 },
  { rows: 32, unpack: unpackDwa },
  { rows: 256, unpack: unpackDwa },
];
