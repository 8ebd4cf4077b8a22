import type { StageContext } from '../frame/frame.ts';

const images = new WeakMap<StageContext, GPUTexture>();

/** Where a view's budgets put their counts. A frame uses one budget, so they share it. */
export function countImage(context: StageContext): GPUTexture {
  return images.getOrInsertComputed(context, () =>
    context.resources.texture('sample counts', context.capacity, 'r32uint'),
  );
}
