import type { StageContext } from '../frame/frame.ts';

const images = new WeakMap<StageContext, GPUTexture>();

/** Where a view's budgets put their counts. A frame uses one budget, so they share it. */
export function countImage(context: StageContext): GPUTexture {
  const image = images.get(context) ?? context.resources.texture('sample counts', context.capacity, 'r32uint');
  images.set(context, image);
  return image;
}
