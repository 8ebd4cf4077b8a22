import type { Sharp, WebpOptions } from 'sharp';
import type { ByteImage } from '../../image/image.ts';
import { heatMap } from '../../node/heat-map.ts';
import type { Window } from '../portable/images.ts';

const CROP_SIDE = 64;
const CROP_COUNT = 3;
/** As wide as the page shows them. */
const MAP_WIDTH = 542;
/** The sampler gives no pixel more than this many times the mean. */
export const SAMPLE_MAP_FULL_SCALE = 4;

/** Data URLs. Whole frames are lossy, to keep a report small; crops are exact. */
export interface Pictures {
  readonly frame: string;
  readonly crops: readonly string[];
  readonly errors?: string;
  readonly samples?: string;
}

/** Of a clip's last scored frame, in its first window. */
export interface ClipPictures {
  readonly reference: Pictures;
  readonly rows: ReadonlyMap<string, Pictures>;
}

/** The squares in which a picture has the most detail. Chosen on the reference, they favour no method. */
export function chooseCrops({ width, height, data }: ByteImage): Window[] {
  const side = Math.min(CROP_SIDE, width, height);
  const squares: { window: Window; detail: number }[] = [];
  for (let top = 0; top + side <= height; top += side) {
    for (let left = 0; left + side <= width; left += side) {
      let detail = 0;
      for (let y = top + 1; y < top + side; y++) {
        for (let x = left + 1; x < left + side; x++) {
          const green = 4 * (y * width + x) + 1;
          detail += Math.abs(data[green] - data[green - 4]) + Math.abs(data[green] - data[green - 4 * width]);
        }
      }
      squares.push({ window: [left, top, side, side], detail });
    }
  }
  // The best of each third of the width, or neighbours would show the same thing.
  const parts = Array.from({ length: CROP_COUNT }, (_, part) =>
    squares.filter(({ window }) => Math.floor((CROP_COUNT * (window[0] + side / 2)) / width) === part),
  );
  return parts.flatMap((part) => part.sort((a, b) => b.detail - a.detail)[0] ?? []).map(({ window }) => window);
}

export async function encodePictures(
  { shown, errors }: { readonly shown: ByteImage; readonly errors?: ByteImage },
  crops: readonly Window[],
  samples?: { readonly counts: Float32Array; readonly spp: number },
): Promise<Pictures> {
  const sampleMap = samples && heatMap(samples.counts, shown, SAMPLE_MAP_FULL_SCALE * samples.spp);
  const { default: sharp } = await import('sharp');
  const open = ({ data, width, height }: ByteImage): Sharp => sharp(data, { raw: { width, height, channels: 4 } });
  const map = (image: ByteImage): Promise<string> =>
    dataUrl(open(image).resize({ width: MAP_WIDTH, withoutEnlargement: true }), { quality: 50 });
  const crop = ([left, top, width, height]: Window): Promise<string> =>
    dataUrl(open(shown).extract({ left, top, width, height }), { lossless: true });
  return {
    frame: await dataUrl(open(shown), { quality: 88 }),
    crops: await Promise.all(crops.map(crop)),
    errors: errors && (await map(errors)),
    samples: sampleMap && (await map(sampleMap)),
  };
}

async function dataUrl(picture: Sharp, options: WebpOptions): Promise<string> {
  const bytes = await picture
    .removeAlpha()
    .webp({ ...options, effort: 2 })
    .toBuffer();
  return `data:image/webp;base64,${bytes.toString('base64')}`;
}
