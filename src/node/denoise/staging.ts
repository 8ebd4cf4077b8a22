import { BufferUsage, MAP_MODE_READ, MAP_MODE_WRITE } from '../../gpu/flags.ts';
import { mapBuffer } from '../../gpu/readback.ts';
import type { Resources } from '../../gpu/resources.ts';
import { bytesPerTexel } from '../../gpu/texel.ts';
import { bytesOf } from '../../image/byte-source.ts';
import type { ExrWindow } from '../../image/exr/header.ts';

/** Tightly packed texels of a part of a texture. */
export interface Patch {
  readonly window: ExrWindow;
  readonly texels: ArrayBufferView;
}

const ROW_ALIGNMENT = 256;

/**
 * Carries whole frames to and from the GPU through buffers that it keeps. `writeTexture` and a new buffer for each
 * readback would have the driver allocate and pin over 100 MB for every 1080p frame.
 */
export class Staging {
  readonly #resources: Resources;
  readonly #spare = new Map<GPUTexture, GPUBuffer[]>();

  constructor(resources: Resources) {
    this.#resources = resources;
  }

  /** Records a copy of the patches, with `fillByte` around them. Call what it gives after submitting. */
  upload(
    encoder: GPUCommandEncoder,
    texture: GPUTexture,
    patches: readonly Patch[],
    fillByte?: number,
  ): () => Promise<void> {
    const { buffer, bytesPerRow } = this.#take(texture, BufferUsage.MAP_WRITE | BufferUsage.COPY_SRC);
    const mapped = new Uint8Array(buffer.getMappedRange());
    if (fillByte !== undefined) mapped.fill(fillByte);
    for (const patch of patches) forEachRow(texture, bytesPerRow, patch, (row, at) => mapped.set(row, at));
    buffer.unmap();
    encoder.copyBufferToTexture({ buffer, bytesPerRow }, { texture }, [texture.width, texture.height]);
    return async () => {
      await mapBuffer(this.#resources.device, buffer, MAP_MODE_WRITE);
      this.#spare.get(texture)?.push(buffer);
    };
  }

  /** Records a copy of an rgba32float texture. Call what it gives after submitting, for the values in each window. */
  download(
    encoder: GPUCommandEncoder,
    texture: GPUTexture,
  ): (windows: readonly ExrWindow[]) => Promise<Float32Array[]> {
    const { buffer, bytesPerRow } = this.#take(texture, BufferUsage.MAP_READ | BufferUsage.COPY_DST);
    encoder.copyTextureToBuffer({ texture }, { buffer, bytesPerRow }, [texture.width, texture.height]);
    return async (windows) => {
      await mapBuffer(this.#resources.device, buffer, MAP_MODE_READ);
      const mapped = new Uint8Array(buffer.getMappedRange());
      const values = windows.map((window) => {
        const texels = new Float32Array(4 * window.width * window.height);
        forEachRow(texture, bytesPerRow, { window, texels }, (row, at) =>
          row.set(mapped.subarray(at, at + row.length)),
        );
        return texels;
      });
      buffer.unmap();
      this.#spare.get(texture)?.push(buffer);
      return values;
    };
  }

  #take(texture: GPUTexture, usage: number): { buffer: GPUBuffer; bytesPerRow: number } {
    const bytesPerRow = ROW_ALIGNMENT * Math.ceil((texture.width * bytesPerTexel(texture.format)) / ROW_ALIGNMENT);
    const size = bytesPerRow * texture.height;
    const spare = this.#spare.getOrInsert(texture, []);
    const descriptor = { label: 'staging', size, usage, mappedAtCreation: (usage & BufferUsage.MAP_WRITE) !== 0 };
    return {
      buffer: spare.pop() ?? this.#resources.own(this.#resources.device.createBuffer(descriptor), size),
      bytesPerRow,
    };
  }
}

function forEachRow(
  texture: GPUTexture,
  bytesPerRow: number,
  { window, texels }: Patch,
  visit: (row: Uint8Array, offsetInBuffer: number) => void,
): void {
  const [bytes, texelBytes] = [bytesOf(texels), bytesPerTexel(texture.format)];
  const length = window.width * texelBytes;
  for (let y = 0; y < window.height; y++) {
    visit(bytes.subarray(y * length, (y + 1) * length), (window.y + y) * bytesPerRow + window.x * texelBytes);
  }
}
