import buildLevel from '../../../shaders/tracer/materials/build-level.wgsl';
import { compileKernel } from '../../gpu/kernel.ts';
import { submit } from '../../gpu/recorder.ts';
import type { Resources, Uniform } from '../../gpu/resources.ts';
import type { ByteImage, Size } from '../../image/image.ts';
import { BORDER, BYTES_PER_TEXEL, levelSizes, type PlannedImage, withBorder } from './atlas-plan.ts';

export interface AtlasUpload extends PlannedImage {
  readonly image: ByteImage;
  readonly isSrgb: boolean;
}

/** Waiting for the GPU after this much bounds the staging memory, and lets a page draw. */
const BYTES_BETWEEN_WAITS = 64 * 2 ** 20;

/** Builds each image's levels in two scratch textures, by turns, and copies those that are kept into the atlas. */
export async function uploadImages(parent: Resources, atlas: GPUTexture, uploads: AtlasUpload[]): Promise<void> {
  if (uploads.length === 0) return;
  const { device } = parent;
  const kernel = await compileKernel(device, buildLevel);
  const resources = parent.child();
  const chains = uploads.map(({ image, halvings }) => levelSizes(image).slice(Math.min(halvings, 1)));
  const scratch = [
    uploads.flatMap(({ image }, i) => [image, ...chains[i].slice(1, 2).map(withBorder)]),
    chains.map(([finest]) => withBorder(finest)),
  ].map((sizes) => resources.texture('largest texture', enclosing(sizes), 'rgba8unorm'));
  const steps: Uniform[] = [];
  let pendingBytes = 0;
  for (const [index, { image, isSrgb, tiles }] of uploads.entries()) {
    const layout = { bytesPerRow: image.width * BYTES_PER_TEXEL };
    const texels = image.data as Uint8Array<ArrayBuffer>;
    device.queue.writeTexture({ texture: scratch[0] }, texels, layout, [image.width, image.height]);
    const chain = chains[index];
    submit(device, (recorder) => {
      for (const [i, size] of chain.entries()) {
        const from = chain[i - 1] ?? image;
        const sourceBorder = i === 0 ? 0 : BORDER;
        steps[i] ??= resources.uniform('mip level', buildLevel.structs.LevelStep);
        steps[i].write({
          sourceSize: [from.width, from.height],
          size: [size.width, size.height],
          sourceBorder,
          isSrgb,
        });
        const bordered = scratch[1 - (i % 2)];
        recorder.dispatchPixels(kernel, { level: steps[i], source: scratch[i % 2], bordered }, withBorder(size));
        const tile = tiles[i - (chain.length - tiles.length)];
        if (!tile) continue;
        const place = { texture: atlas, origin: [tile.x, tile.y, tile.page] };
        recorder.flush().copyTextureToTexture({ texture: bordered }, place, [tile.width, tile.height]);
      }
    });
    pendingBytes += texels.byteLength;
    if (pendingBytes < BYTES_BETWEEN_WAITS) continue;
    await device.queue.onSubmittedWorkDone();
    pendingBytes = 0;
  }
  resources.dispose();
}

function enclosing(sizes: readonly Size[]): Size {
  return {
    width: Math.max(...sizes.map(({ width }) => width)),
    height: Math.max(...sizes.map(({ height }) => height)),
  };
}
