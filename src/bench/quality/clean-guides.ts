import shader from '../../../shaders/bench/oidn/mean-guides.wgsl';
import type { Guides } from '../../frame/images.ts';
import { compileKernel } from '../../gpu/kernel.ts';
import { submit } from '../../gpu/recorder.ts';
import type { Resources } from '../../gpu/resources.ts';
import type { Renderer, RenderRequest } from '../../pipeline/renderer.ts';

/** Of four rays a pixel each. */
const GUIDE_SETS = 8;

/**
 * Gives a function that renders a frame's albedo and normals with eight times the rays that our own methods get, since
 * Open Image Denoise has no history to clean them with. It uses up `view`'s frames, so pass one of its own.
 */
export async function createCleanGuides(
  resources: Resources,
  view: Renderer,
): Promise<(request: RenderRequest) => Guides> {
  const { device } = resources;
  const { size } = view.settings;
  const kernel = await compileKernel(device, shader);
  const sums = resources.buffer('guide sums', shader.structs.GuideSum.size * size.width * size.height);
  const meanAlbedo = resources.texture('clean albedo', size, 'rgba16float');
  const meanNormal = resources.texture('clean normal', size, 'rgba16float');
  return (request) => {
    for (let set = 0; set < GUIDE_SETS; set++) {
      view.render({ ...request, cut: true, number: GUIDE_SETS * (request.number ?? 0) + set });
      const { albedo, normal } = view.frame.guides;
      submit(device, (recorder) => {
        if (set === 0) recorder.flush().clearBuffer(sums);
        recorder.dispatchPixels(kernel, { albedo, normal, sums, meanAlbedo, meanNormal }, size);
      });
    }
    return { ...view.frame.guides, albedo: meanAlbedo, normal: meanNormal };
  };
}
