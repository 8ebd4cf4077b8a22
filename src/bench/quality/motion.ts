import { readImage } from '../../gpu/readback.ts';
import type { PreparedClip } from './prepare-clips.ts';
import type { Stage } from './stage.ts';

/** How far the image moves into the last scored frame: the mean length of the motion vectors, in pixels. */
export async function meanMotionPx(
  { device, renderer }: Stage,
  { size, requests, scored }: PreparedClip,
): Promise<number> {
  const view = await renderer.createView({ method: 'accumulate', size, spp: 0.25 });
  try {
    for (const frame of scored.slice(-2)) view.render(requests[frame]);
    const { data } = await readImage(device, view.frame.guides.motion);
    let sum = 0;
    for (let i = 0; i < data.length; i += 4) sum += Math.hypot(data[i] * size.width, data[i + 1] * size.height);
    return sum / (size.width * size.height);
  } finally {
    view.dispose();
  }
}
