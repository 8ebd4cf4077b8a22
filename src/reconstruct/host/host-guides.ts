import hostGuidesShader from '../../../shaders/reconstruct/host/host-guides.wgsl';
import { SteadylightError } from '../../error.ts';
import { checkTexture } from '../../frame/check-texture.ts';
import type { Frame, Offset, StageContext } from '../../frame/frame.ts';
import type { Guides } from '../../frame/images.ts';
import { type Bindings, compileKernel, type Kernel } from '../../gpu/kernel.ts';
import type { Size } from '../../image/image.ts';
import { checkChoice, checkRange } from '../../options.ts';
import { checkMatrix, DEPTH_KINDS, type DepthKind, type HostCamera, HostGeometry } from './host-geometry.ts';

/** How a host's guides are to be read. */
export interface Conventions {
  /** What x and y of `motion` are multiplied by, to give current minus previous position with y down. */
  readonly motionScale: Offset;
  /** Of the scaled motion. In `uv` the frame is 1 wide and 1 high. */
  readonly motionUnits: 'uv' | 'pixels';
  /** `world` needs `camera.viewFromWorld`. */
  readonly normalSpace: 'world' | 'view';
  /** A texture with a depth format is always a `buffer`. */
  readonly depthKind: DepthKind;
}

export const DEFAULT_CONVENTIONS: Conventions = {
  motionScale: [1, 1],
  motionUnits: 'uv',
  normalSpace: 'world',
  depthKind: 'view',
};

/** What a host's primary rays saw. */
export interface HostGuideImages {
  /** rgb: linear reflectance from 0 to 1, and 1 for emitters. */
  readonly albedo: GPUTexture;
  /** xyz: the shading normal, from -1 to 1 and facing the viewer; 0 for the background. */
  readonly normal: GPUTexture;
  /** In r. The background has 0, a negative value, or 1e10 and more. */
  readonly depth?: GPUTexture;
  /** Without it, motion comes from `depth` and both of the camera's matrices; failing that, frames stand alone. */
  readonly motion?: GPUTexture;
  readonly camera?: Partial<HostCamera>;
}

export function checkConventions({ motionScale, motionUnits, normalSpace, depthKind }: Conventions): void {
  for (const axis of [0, 1]) checkRange(`motionScale[${axis}]`, motionScale[axis], -1e6, 1e6);
  checkChoice('motionUnits', motionUnits, ['uv', 'pixels']);
  checkChoice('normalSpace', normalSpace, ['world', 'view']);
  checkChoice('depthKind', depthKind, DEPTH_KINDS);
}

function depthKindOf({ depth }: HostGuideImages, { depthKind }: Conventions): DepthKind {
  return depth?.format.startsWith('depth') ? 'buffer' : depthKind;
}

export function checkHostGuides(images: HostGuideImages, size: Size, conventions: Conventions): void {
  const { albedo, normal, depth, motion, camera } = images;
  const depthKind = depthKindOf(images, conventions);
  checkTexture('albedo', albedo, { size, kind: 'color' });
  if (normal?.format?.includes('unorm')) {
    const remedy = 'Store them from -1 to 1 in rgba16float';
    throw new SteadylightError('bad-texture', `The normals are encoded from 0 to 1, in ${normal.format}. ${remedy}.`);
  }
  checkTexture('normal', normal, { size, kind: 'float' });
  if (depth) checkTexture('depth', depth, { size, kind: depth.format?.startsWith('depth') ? 'depth' : 'length' });
  if (motion || depthKind === 'in-motion')
    checkTexture('motion', motion as GPUTexture, { size, kind: depthKind === 'in-motion' ? 'float' : 'vector' });
  const refuse = (matrix: string, cause: string, otherwise: string): never => {
    const remedy = `Pass camera: { ${matrix} }, or ${otherwise}`;
    throw new SteadylightError('bad-option', `camera.${matrix} is missing, and ${cause} need it. ${remedy}.`);
  };
  if (camera?.viewFromWorld) checkMatrix('viewFromWorld', camera);
  else if (conventions.normalSpace === 'world') refuse('viewFromWorld', 'world normals', `set normalSpace: 'view'`);
  if (camera?.clipFromView) checkMatrix('clipFromView', camera);
  else if (depth && depthKind === 'buffer') refuse('clipFromView', "a depth buffer's values", 'linear view depth');
}

/** Whether anything tells where each pixel was in the last frame. */
export function knowsMotion({ motion, depth, camera }: HostGuideImages): boolean {
  return Boolean(motion ?? (depth && camera?.clipFromView && camera.viewFromWorld));
}

/** Turns the host's normals into the networks' view space: x right, y up, z towards the viewer. */
export function viewFromNormals({ camera }: HostGuideImages, { normalSpace }: Conventions): number[] {
  const given = normalSpace === 'world' ? camera?.viewFromWorld : undefined;
  const { clipFromView } = camera ?? {};
  // The projection shows which way the host's own view axes point.
  const signs = clipFromView ? [clipFromView[0], clipFromView[5], -clipFromView[11]] : [];
  return Array.from({ length: 16 }, (_, i) => (given?.[i] ?? Number(i % 5 === 0)) * (signs[i % 4] < 0 ? -1 : 1));
}

/** Turns a host's guides into ours. */
export class HostGuides {
  readonly #kernel: Kernel;
  readonly #geometry: HostGeometry;
  readonly #converted: Pick<Guides, 'albedo' | 'motion'>;

  static async create(context: StageContext): Promise<HostGuides> {
    return new HostGuides(context, await compileKernel(context.resources.device, hostGuidesShader));
  }

  private constructor(context: StageContext, kernel: Kernel) {
    const { resources, capacity } = context;
    this.#kernel = kernel;
    this.#geometry = new HostGeometry(context);
    this.#converted = {
      albedo: resources.texture('albedo', capacity, 'rgba16float'),
      motion: resources.texture('motion', capacity, 'rgba32float'),
    };
  }

  /** Also gives all that the conversion was bound to. */
  record(frame: Frame, images: HostGuideImages, conventions: Conventions): { guides: Guides; bindings: Bindings } {
    const { depth, motion, camera, normal } = images;
    const [x, y] = conventions.motionScale;
    const { width, height } = frame.size;
    const uvFromMotion: Offset = conventions.motionUnits === 'pixels' ? [x / width, y / height] : [x, y];
    const depthKind = depthKindOf(images, conventions);
    const geometry = this.#geometry.bind(frame, { depth, motion, camera, depthKind, uvFromMotion });
    const guides = { ...this.#converted, normal };
    const bindings = { ...geometry, ...guides, hostAlbedo: images.albedo };
    frame.recorder.stage('guides');
    frame.recorder.dispatchPixels(this.#kernel, bindings, frame.size);
    return { guides, bindings };
  }
}
