import type { Bindings } from '../../gpu/kernel.ts';
import type { Resources } from '../../gpu/resources.ts';
import type { Pose } from '../../scene/scene.ts';
import { type GeometryLayout, Placements } from './placements.ts';

/** Last frame's pose as one view saw it, for previous.wgsl. It starts as the geometry's present pose. */
export class PreviousPose {
  /** To be bound together with the geometry's own. */
  readonly bindings: Bindings;
  readonly #placements: Placements;

  constructor(resources: Resources, geometry: { readonly layout: GeometryLayout; readonly pose: Pose }) {
    this.#placements = new Placements(resources, geometry.layout, geometry.pose);
    this.bindings = { previousPlacements: this.#placements.buffer };
  }

  /** Uploads only what differs from the pose that was set before. */
  set(pose: Pose): void {
    this.#placements.setPose(pose);
  }
}
