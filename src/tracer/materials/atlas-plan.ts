import { SteadylightError } from '../../error.ts';
import type { Size } from '../../image/image.ts';

/** Each level has a border of one texel, so that hardware filtering wraps and never reads a neighbour. */
export const BORDER = 1;
export const BYTES_PER_TEXEL = 4;
/** A packing within this factor of its tiles' area ends the search. */
const TOLERATED_WASTE = 1.04;

/** A level's rectangle in the atlas, border included. */
export interface Tile extends Size {
  x: number;
  y: number;
  page: number;
}

export interface PlannedImage {
  /** How many of the finest levels were dropped to fit. */
  readonly halvings: number;
  /** The levels that are kept, finest first. */
  readonly tiles: readonly Tile[];
}

interface Pages extends Size {
  readonly count: number;
}

export interface AtlasPlan {
  readonly pages: Pages;
  readonly images: readonly PlannedImage[];
}

export interface AtlasLimits {
  readonly budgetBytes: number;
  readonly maxSide: number;
  readonly maxPages: number;
}

/** Sizes of the whole mip chain, down to 1x1. */
export function levelSizes({ width, height }: Size): Size[] {
  const length = 32 - Math.clz32(Math.max(width, height));
  return Array.from({ length }, (_, i) => ({ width: Math.max(width >> i, 1), height: Math.max(height >> i, 1) }));
}

export function withBorder({ width, height }: Size): Size {
  return { width: width + 2 * BORDER, height: height + 2 * BORDER };
}

const areaOf = ({ width, height }: Size): number => width * height;
const totalArea = (sizes: readonly Size[]): number => sizes.reduce((sum, size) => sum + areaOf(size), 0);
const texelsOf = (pages: Pages): number => areaOf(pages) * pages.count;

/** Places every level of every image, halving the largest images until the atlas is within the limits. */
export function planAtlas(sizes: readonly Size[], limits: AtlasLimits): AtlasPlan {
  const chains = sizes.map((size) =>
    levelSizes(size)
      .map((level): Tile => ({ ...withBorder(level), x: 0, y: 0, page: 0 }))
      .filter(({ width, height }) => Math.max(width, height) <= limits.maxSide),
  );
  const budgetTexels = limits.budgetBytes / BYTES_PER_TEXEL;
  let needed = totalArea(chains.flat());
  // The sort is stable, so that of equal levels the first image's goes first.
  const droppable = chains
    .flatMap((chain) => chain.slice(0, -1).map((tile) => ({ chain, area: areaOf(tile) })))
    .sort((a, b) => b.area - a.area)
    .reverse();
  // Packing wastes a little, so each failure lowers the aim.
  for (let aim = budgetTexels; ;) {
    while (needed > aim) {
      const largest = droppable.pop();
      if (!largest) throw budgetError(limits.budgetBytes, chains.length);
      largest.chain.shift();
      needed -= largest.area;
    }
    const pages = packTightly(chains.flat(), limits);
    if (pages && texelsOf(pages) <= budgetTexels) {
      const images = chains.map((tiles, i) => ({ tiles, halvings: levelSizes(sizes[i]).length - tiles.length }));
      return { pages, images };
    }
    aim = needed * 0.98;
  }
}

function budgetError(budgetBytes: number, imageCount: number): SteadylightError {
  const message = `A texture budget of ${budgetBytes} bytes cannot hold ${imageCount} images at any size.`;
  return new SteadylightError('limit', `${message} Raise textureBudgetBytes.`);
}

/**
 * Tries page shapes and keeps the one that takes least memory. Borders make tiles just larger than a power of two, so
 * the shapes are multiples of the largest tile with a little to spare.
 */
function packTightly(tiles: Tile[], { maxSide, maxPages }: AtlasLimits): Pages | undefined {
  if (tiles.length === 0) return { width: 1, height: 1, count: 1 };
  tiles.sort((a, b) => b.height - a.height || b.width - a.width);
  const sidesFrom = (side: number): number[] => [
    ...new Set([16, 8, 4, 3, 2, 1.5, 1].map((times) => Math.min(Math.ceil(side * times * 1.008), maxSide))),
  ];
  const widths = sidesFrom(tiles.reduce((widest, { width }) => Math.max(widest, width), 0));
  const shapes = widths.flatMap((width) => sidesFrom(tiles[0].height).map((height) => ({ width, height })));
  const goodEnough = TOLERATED_WASTE * totalArea(tiles);
  let best: { shape: Size; texels: number } | undefined;
  for (const shape of shapes) {
    const pages = pack(tiles, shape, maxPages);
    if (!pages) continue;
    const texels = texelsOf(pages);
    if (texels <= goodEnough) return pages;
    if (!best || texels < best.texels) best = { shape, texels };
  }
  return best && pack(tiles, best.shape, maxPages);
}

/** Guillotine packing of tiles sorted by height: each takes the corner of the latest gap that holds it. */
function pack(tiles: readonly Tile[], shape: Size, maxPages: number): Pages | undefined {
  const gaps: Tile[] = [];
  const used = { width: 0, height: 0, count: 0 };
  for (const tile of tiles) {
    const index = gaps.findLastIndex((gap) => gap.width >= tile.width && gap.height >= tile.height);
    const { x, y, page, width, height } = gaps[index] ?? { ...shape, x: 0, y: 0, page: used.count++ };
    if (used.count > maxPages) return undefined;
    const below = { x, y: y + tile.height, page, width, height: height - tile.height };
    const beside = { x: x + tile.width, y, page, width: width - tile.width, height: tile.height };
    const usable = [below, beside].filter((gap) => Math.min(gap.width, gap.height) > 2 * BORDER);
    gaps.splice(index < 0 ? gaps.length : index, 1, ...usable);
    tile.x = x;
    tile.y = y;
    tile.page = page;
    used.width = Math.max(used.width, x + tile.width);
    used.height = Math.max(used.height, y + tile.height);
  }
  return used;
}
