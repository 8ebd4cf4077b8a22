import type { Size } from '../../image/image.ts';
import type { Conventions, HostGuideImages } from './host-guides.ts';
import { type MotionProbe, motionProblem } from './motion-problem.ts';
import { fitOtherSpace, leanWrongly, type NormalProbe } from './normal-space.ts';

/** `Probe` in shaders/reconstruct/host/probe-inputs.wgsl. */
export type Probe = MotionProbe &
  NormalProbe &
  Readonly<Record<'radiance' | 'albedo', Float32Array>> &
  Readonly<Record<'storedDepth' | 'isSurface' | 'count', number>> &
  Readonly<Record<'samples' | 'brightest' | 'radianceNotFinite' | 'guidesNotFinite', number>>;

/** What is known of a frame without looking at its pixels. */
export interface FrameFacts {
  readonly conventions: Conventions;
  readonly images: HostGuideImages;
  readonly radiance: GPUTexture;
  readonly spp: number;
  /** The sampler ran, and the host passed no counts. */
  readonly ignoresCounts: boolean;
}

interface Evidence extends FrameFacts {
  readonly size: Size;
  readonly probes: readonly Probe[];
  readonly surfaces: readonly Probe[];
}

const CHECKS = {
  motion: ({ probes, size, conventions, images }: Evidence) =>
    images.motion && motionProblem(probes, size, conventions),
  normals: normalsProblem,
  depth: depthProblem,
  albedo: albedoProblem,
  'not-finite': notFiniteProblem,
  radiance: radianceProblem,
  alpha: alphaProblem,
  counts: countsProblem,
};

/** A likely mistake in a host's inputs. The message names it and the remedy. */
export interface InputProblem {
  readonly kind: keyof typeof CHECKS;
  readonly message: string;
}

/** A share of fewer probes than this is no evidence. */
const LEAST_PROBES = 16;

export function findProblems(probes: readonly Probe[], size: Size, facts: FrameFacts): InputProblem[] {
  const evidence = { ...facts, size, probes, surfaces: probes.filter(({ isSurface }) => isSurface) };
  return Object.entries(CHECKS).flatMap(([kind, check]) => {
    const message = check(evidence);
    return message ? [{ kind: kind as InputProblem['kind'], message }] : [];
  });
}

function share(probes: readonly Probe[], test: (probe: Probe) => boolean): number {
  return probes.length < LEAST_PROBES ? 0 : probes.filter(test).length / probes.length;
}

function total(probes: readonly Probe[], name: 'samples' | 'radianceNotFinite' | 'guidesNotFinite'): number {
  return probes.reduce((sum, probe) => sum + probe[name], 0);
}

const percent = (part: number): string => `${Math.round(100 * part)}%`;
const lengthOf = ([x, y, z]: Iterable<number>): number => Math.hypot(x, y, z);
const largestOf = ([r, g, b]: Iterable<number>): number => Math.max(r, g, b);
const isUnit = (vector: Iterable<number>): boolean => Math.abs(lengthOf(vector) - 1) < 0.05;

function normalsProblem({ probes, surfaces, conventions, images }: Evidence): string | undefined {
  const hasDepth = ({ storedDepth }: Probe): boolean => storedDepth > 0 && storedDepth < 1e10;
  if (share(probes, ({ normal }) => lengthOf(normal) > 0) === 0 && images.depth && share(probes, hasDepth) > 0.5) {
    return 'All normals are 0, which marks the background. Give each surface its normal.';
  }
  const encoded = share(surfaces, ({ normal }) => !isUnit(normal) && isUnit(normal.map((value) => 2 * value - 1)));
  if (encoded > 0.4) return 'The normals are encoded from 0 to 1. Store them from -1 to 1.';
  const stretched = share(surfaces, ({ normal }) => lengthOf(normal) > 1.1 || lengthOf(normal) < 0.6);
  if (stretched > 0.5) return `${percent(stretched)} of the normals are far from unit length. Normalise them.`;

  // Distance along the ray has a slope of its own, which only the projection can take out.
  const hasSlopes = conventions.depthKind !== 'distance' || images.camera?.clipFromView;
  const otherSpace = conventions.normalSpace === 'world' ? 'view' : 'world';
  if (hasSlopes && fitOtherSpace(surfaces, images, { ...conventions, normalSpace: otherSpace })) {
    return `The normals are in ${otherSpace} space, as the depth's slope shows. Set normalSpace: '${otherSpace}'.`;
  }
  const isAskew = hasSlopes && leanWrongly(surfaces);
  const away = (margin: number): number => share(surfaces, ({ viewNormal }) => viewNormal[2] < -margin);
  const remedy = `Check normalSpace: '${conventions.normalSpace}', and that camera.viewFromWorld is not inverted`;
  if (away(0.5) > 0.5 || (isAskew && away(0) > 0.7)) {
    return `${percent(away(0))} of the normals face away from the viewer. ${remedy}, or flip them.`;
  }
  return isAskew ? `The normals disagree with the depth's slope, as in another space. ${remedy}.` : undefined;
}

function depthProblem({ probes, images }: Evidence): string | undefined {
  const seen = probes.filter(({ normal }) => isUnit(normal));
  if (!images.depth || share(seen, ({ storedDepth }) => storedDepth <= 0) < 0.99) return undefined;
  return 'The depth is 0 or negative on surfaces, which marks the background. Give distances, not view-space z.';
}

function albedoProblem({ surfaces }: Evidence): string | undefined {
  if (share(surfaces, ({ albedo }) => largestOf(albedo) > 1.1) > 0.01) {
    const largest = Math.max(...surfaces.map(({ albedo }) => largestOf(albedo))).toPrecision(3);
    return `The albedo reaches ${largest}. Give reflectance from 0 to 1, with no light in it, and 1 for emitters.`;
  }
  if (share(surfaces, ({ albedo }) => largestOf(albedo) <= 0) < 0.99) return undefined;
  return 'The albedo is black everywhere. Give reflectance from 0 to 1, or 1 if you have none.';
}

function notFiniteProblem({ probes }: Evidence): string | undefined {
  const [radiance, guides] = [total(probes, 'radianceNotFinite'), total(probes, 'guidesNotFinite')];
  if (radiance + guides === 0) return undefined;
  const where = `${radiance} pixels of the radiance and ${guides} of the guides`;
  return `NaN or infinity is in ${where}. Look for a division by 0, or a value past 65504 in f16.`;
}

function radianceProblem({ probes, surfaces, radiance }: Evidence): string | undefined {
  const remedy = 'Pass linear radiance in floats, before exposure, tone mapping and sRGB encoding.';
  if (radiance.format.includes('unorm')) return `The radiance is ${radiance.format}, which stops at 1. ${remedy}`;
  if (probes.some(({ brightest }) => brightest > 1.001)) return undefined;
  const clipped = share(surfaces, (probe) => largestOf(probe.radiance) > 0.999 && largestOf(probe.albedo) < 0.95);
  if (clipped > 0.005) return `The radiance is clipped at 1, as a displayed image is. ${remedy}`;
  const levels = [...new Set(probes.map((probe) => 255 * probe.radiance[1]))];
  const isBytes = levels.length >= LEAST_PROBES && levels.every((level) => Math.abs(level - Math.round(level)) < 0.07);
  return isBytes ? `The radiance has only the 256 levels of a displayed image. ${remedy}` : undefined;
}

function alphaProblem({ surfaces }: Evidence): string | undefined {
  const lit = surfaces.filter(({ radiance }) => largestOf(radiance) > 0);
  if (share(lit, ({ radiance }) => radiance[3] <= 0) < 0.99) return undefined;
  return "The radiance's alpha is 0 on surfaces, so the image is transparent. Write their coverage, which is 1.";
}

function countsProblem({ probes, size, spp, ignoresCounts }: Evidence): string | undefined {
  if (ignoresCounts) {
    return `No counts were passed, so the sampler ran in vain. Pass those that you traced, or set sampling: 'uniform'.`;
  }
  const ignored = share(probes, ({ count, radiance }) => count === 0 && largestOf(radiance) > 0);
  if (ignored > 0.01) {
    return `${percent(ignored)} of the pixels have light, and a count of 0 that hides it. Pass the counts traced.`;
  }
  const mean = total(probes, 'samples') / (size.width * size.height);
  if (Math.abs(mean - spp) <= Math.max(0.25 * spp, 0.75)) return undefined;
  const remedy = "Pass this frame's counts alone, and set spp to their mean.";
  return `The counts average ${mean.toPrecision(3)}, and spp is ${spp}. ${remedy}`;
}
