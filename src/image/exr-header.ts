import type { Size } from './image.ts';

interface ExrWindow extends Size {
  readonly x: number;
  readonly y: number;
}

interface ExrChannel {
  readonly name: string;
  readonly type: 'uint' | 'half' | 'float';
  readonly subsampled: boolean;
}

/** Of the file's first part. */
export interface ExrHeader {
  readonly channels: readonly ExrChannel[];
  /** The format's own code: 0 for none. */
  readonly compression: number;
  readonly tiled: boolean;
  /** The pixels that are stored. */
  readonly dataWindow: ExrWindow;
  /** The picture's frame, which they may underfill or overflow. */
  readonly displayWindow: ExrWindow;
}

const TILED = 0x200;
const DEEP_OR_MULTIPART = 0x1800;
const CHANNEL_TYPES = ['uint', 'half', 'float'] as const;

/** Reads just enough to refuse a file before anything is allocated for it. Throws a plain Error if it is damaged. */
export function readExrHeader(bytes: Uint8Array): ExrHeader {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  let offset = 8;
  const int = (): number => {
    if (offset + 4 > bytes.length) throw new Error('it is cut short');
    offset += 4;
    return view.getInt32(offset - 4, true);
  };
  const text = (): string => {
    const [start, end] = [offset, bytes.indexOf(0, offset)];
    if (end < 0) throw new Error('it is cut short');
    offset = end + 1;
    return new TextDecoder().decode(bytes.subarray(start, end));
  };

  const channels: ExrChannel[] = [];
  const windows = new Map<string, ExrWindow>();
  let compression = 0;
  for (let attribute = text(); attribute; attribute = text()) {
    const type = text();
    const end = (int() >>> 0) + offset;
    if (type === 'box2i') {
      const [x, y, lastX, lastY] = [int(), int(), int(), int()];
      windows.set(attribute, { x, y, width: lastX - x + 1, height: lastY - y + 1 });
    } else if (attribute === 'compression') {
      compression = bytes[offset];
    } else if (attribute === 'channels') {
      for (let name = text(); name; name = text()) {
        const [typeCode, , xSampling, ySampling] = [int(), int(), int(), int()];
        channels.push({ name, type: CHANNEL_TYPES[typeCode], subsampled: xSampling !== 1 || ySampling !== 1 });
      }
    }
    offset = end;
  }
  const [dataWindow, displayWindow] = [windows.get('dataWindow'), windows.get('displayWindow')];
  if (!dataWindow || !displayWindow) throw new Error('its header gives no size');
  const flags = view.getUint32(4, true);
  const tiled = (flags & TILED) !== 0;
  if (!(flags & DEEP_OR_MULTIPART)) checkChunks(view, offset, tiled ? 16 : 4);
  return { channels, compression, tiled, dataWindow, displayWindow };
}

/** Some decompressors make up pixels when their input runs out, so every chunk must be seen to lie in the file. */
function checkChunks(view: DataView, tableStart: number, coordinateBytes: number): void {
  for (let entry = tableStart, tableEnd = Infinity; entry < tableEnd; entry += 8) {
    const chunk = entry + 8 <= view.byteLength ? Number(view.getBigUint64(entry, true)) : 0;
    const payload = chunk + coordinateBytes + 4;
    if (chunk <= entry || payload > view.byteLength || payload + view.getUint32(payload - 4, true) > view.byteLength) {
      throw new Error('it is cut short');
    }
    tableEnd = Math.min(tableEnd, chunk);
  }
}
