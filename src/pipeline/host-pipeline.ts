import { checkTexture } from '../frame/check-texture.ts';
import type { StageContext } from '../frame/frame.ts';
import { History } from '../frame/history.ts';
import type { SampleRequest } from '../frame/images.ts';
import type { Bindings } from '../gpu/kernel.ts';
import type { Recorder } from '../gpu/recorder.ts';
import { disposeOnFailure, type Resources } from '../gpu/resources.ts';
import { withDefaults } from '../options.ts';
import {
  checkHostGuides,
  type HostGuideImages,
  HostGuides,
  knowsMotion,
  viewFromNormals,
} from '../reconstruct/host/host-guides.ts';
import type { InputProbe } from '../reconstruct/host/input-probe.ts';
import type { InputProblem } from '../reconstruct/host/input-problems.ts';
import { Neural } from '../reconstruct/neural/neural.ts';
import type { DenoiserSettings } from './denoiser-settings.ts';
import { type GuidedFrame, Reconstruction } from './reconstruction.ts';
import { checkSpp, tierOf } from './shared-settings.ts';

export interface DenoiserGuides extends HostGuideImages {
  /** Replaces the setting for this frame. */
  readonly spp?: number;
  /** Drops the history, as after a change of shot. If the frame is abandoned, so is the cut. */
  readonly cut?: boolean;
  /** Promises that only the random numbers differ from the last frame. The image then converges to the true one. */
  readonly isStill?: boolean;
}

export interface DenoiserSamples {
  /** The mean of each pixel's samples: linear, with no exposure, alpha premultiplied. */
  readonly radiance: GPUTexture;
  /** The samples really traced; 0 means unknown, not black. Without it, every pixel has `spp`. */
  readonly counts?: GPUTexture;
}

/** A host's frame between its two steps. */
export interface BegunFrame extends GuidedFrame {
  readonly request: SampleRequest;
  readonly images: HostGuideImages;
  readonly settings: DenoiserSettings;
  readonly conversion: Bindings;
}

export interface DenoisedFrame {
  readonly image: GPUTexture;
  /** With `validate`. Call it once the frame is submitted. */
  readonly findProblems?: () => Promise<InputProblem[]>;
}

type Stages = [guides: HostGuides, method: Neural, reconstruction: Reconstruction, probe: InputProbe | undefined];

const NO_GUIDES: Record<keyof DenoiserGuides, undefined> = {
  albedo: undefined,
  normal: undefined,
  depth: undefined,
  motion: undefined,
  camera: undefined,
  spp: undefined,
  cut: undefined,
  isStill: undefined,
};

/** The stages around a host's tracer, and their history. */
export class HostPipeline {
  readonly #context: StageContext;
  readonly #stages: Stages;

  static create(parent: Resources, settings: DenoiserSettings): Promise<HostPipeline> {
    const { model, backend, sampling, size, validate } = settings;
    const context = { resources: parent.child(), history: new History(), capacity: size };
    return disposeOnFailure(context.resources, async () => {
      const tier = tierOf(parent.device, settings);
      const stages = await Promise.all([
        HostGuides.create(context),
        Neural.create(context, { model, backend, tier, adaptive: sampling === 'adaptive' }),
        Reconstruction.create(context),
        validate
          ? import('../reconstruct/host/input-probe.ts').then(({ InputProbe }) => InputProbe.create(context))
          : undefined,
      ]);
      return new HostPipeline(context, stages);
    });
  }

  private constructor(context: StageContext, stages: Stages) {
    this.#context = context;
    this.#stages = stages;
  }

  begin(recorder: Recorder, input: DenoiserGuides, settings: DenoiserSettings): BegunFrame {
    const [hostGuides, method, reconstruction] = this.#stages;
    const { size, seed } = settings;
    const { spp = settings.spp, cut, isStill, ...images } = withDefaults(NO_GUIDES as never as DenoiserGuides, input);
    checkSpp(spp);
    checkHostGuides(images, size, settings);
    const frame = reconstruction.begin(recorder, {
      size,
      seed,
      cut: cut || !(isStill || knowsMotion(images)),
      viewFromWorld: viewFromNormals(images, settings),
    });
    const { guides, bindings: conversion } = hostGuides.record(frame, images, settings);
    const guided = { frame, method, guides, spp, isStill: Boolean(isStill) && frame.hasHistory };
    return { ...guided, request: reconstruction.placeSamples(guided), images, settings, conversion };
  }

  denoise(recorder: Recorder, begun: BegunFrame, input: DenoiserSamples): DenoisedFrame {
    const [, , reconstruction, probe] = this.#stages;
    const frame = { ...begun.frame, recorder };
    const { radiance, counts } = withDefaults(
      { radiance: undefined, counts: undefined } as never as DenoiserSamples,
      input,
    );
    checkTexture('radiance', radiance, { size: frame.size, kind: 'color' });
    if (counts) checkTexture('counts', counts, { size: frame.size, kind: 'uint' });
    const traced = counts ?? reconstruction.evenCounts(frame, Math.max(1, Math.round(begun.spp))).counts;
    const samples = { radiance, counts: traced };
    const { image } = reconstruction.reconstruct({ ...begun, frame }, samples);
    const { settings, images, spp, conversion } = begun;
    const ignoresCounts = !counts && settings.sampling === 'adaptive';
    const facts = { conventions: settings, images, radiance, spp, ignoresCounts };
    return { image, findProblems: probe?.record(frame, { ...conversion, ...samples }, facts) };
  }

  commit(): void {
    this.#context.history.commit();
  }

  invalidate(): void {
    this.#context.history.invalidate();
  }

  dispose(): void {
    this.#context.resources.dispose();
  }
}
