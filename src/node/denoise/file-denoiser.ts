import { Resources } from '../../gpu/resources.ts';
import { type ExrWindow, textAttribute } from '../../image/exr/header.ts';
import { sameWindow } from '../../image/exr/window.ts';
import { Denoiser, type DenoiserOptions } from '../../pipeline/denoiser.ts';
import { MAX_SPP } from '../../pipeline/shared-settings.ts';
import { release } from '../worker-pool.ts';
import type { NoisyFrame } from './frame-reader.ts';
import type { DenoisedFrame } from './frame-writer.ts';
import { viewFromNormals } from './normals.ts';
import type { Passes } from './passes.ts';
import type { BandTexels } from './read-band.ts';
import { Staging } from './staging.ts';

type Textures = Record<keyof BandTexels, GPUTexture>;

const FORMATS: Readonly<Record<keyof BandTexels, GPUTextureFormat>> = {
  radiance: 'rgba32float',
  albedo: 'rgba16float',
  normal: 'rgba16float',
  depth: 'r32float',
  motion: 'rg32float',
};
const IMAGES = Object.keys(FORMATS) as (keyof BandTexels)[];
/** When a file does not say. */
const DEFAULT_SPP = 4;
const NAN_BYTE = 0xff;

/** Feeds decoded frames to a `Denoiser`. Its canvas holds every frame's data window. The device's end frees it. */
export class FileDenoiser {
  readonly denoiser: Denoiser;
  readonly #device: GPUDevice;
  readonly #canvas: ExrWindow;
  readonly #textures: Textures;
  readonly #staging: Staging;
  #camera: string | undefined;

  static async create(canvas: ExrWindow, options: Omit<DenoiserOptions, 'size'>): Promise<FileDenoiser> {
    const size = { width: canvas.width, height: canvas.height };
    return new FileDenoiser(options.device, canvas, await Denoiser.create({ ...options, size, sampling: 'uniform' }));
  }

  private constructor(device: GPUDevice, canvas: ExrWindow, denoiser: Denoiser) {
    const resources = new Resources(device);
    this.denoiser = denoiser;
    this.#device = device;
    this.#canvas = canvas;
    this.#staging = new Staging(resources);
    const textures = IMAGES.map((name) => [name, resources.texture(name, canvas, FORMATS[name])]);
    this.#textures = Object.fromEntries(textures);
  }

  /** Submits all of the frame's work before its first await. `spp` is by default what the file says. */
  async denoise({ bands, ...frame }: NoisyFrame, spp = samplesOf(frame)): Promise<DenoisedFrame> {
    const { passes } = frame;
    const { dataWindow: window } = passes.target.layer.part;
    // Blender names the camera, and so shows where a shot ends.
    const camera = textAttribute(frame.parts[0].part.attributes, 'Camera');
    const viewFromWorld = viewFromNormals(
      passes.normal,
      bands.map(({ normals }) => normals),
    );
    const { x, y } = this.#canvas;
    const windows = bands.map((band) => ({ ...band.window, x: band.window.x - x, y: band.window.y - y }));
    const encoder = this.#device.createCommandEncoder();
    const uploads = IMAGES.filter((name) => bands[0].texels[name]).map((name) => {
      const patches = bands.map(({ texels }, i) => ({ window: windows[i], texels: texels[name] as ArrayBufferView }));
      // Outside its data window a frame is unknown, which NaN says, rather than black.
      const outside = name === 'radiance' ? NAN_BYTE : 0;
      return this.#staging.upload(
        encoder,
        this.#textures[name],
        patches,
        sameWindow(window, this.#canvas) ? undefined : outside,
      );
    });
    release(bands.map(({ texels }) => texels));

    const { radiance, albedo, normal, depth, motion } = this.#textures;
    this.denoiser.begin(encoder, {
      ...{ albedo, normal, spp, depth: passes.depth && depth, motion: passes.motion && motion },
      camera: { viewFromWorld },
      cut: camera !== this.#camera,
    });
    const download = this.#staging.download(encoder, this.denoiser.denoise(encoder, { radiance }));
    this.#device.queue.submit([encoder.finish()]);
    this.denoiser.commit();
    this.#camera = camera;
    const [values] = await Promise.all([download(windows), ...uploads.map((finish) => finish())]);
    return { ...frame, bands: bands.map((band, i) => ({ window: band.window, rows: band.rows, denoised: values[i] })) };
  }
}

/** Cycles writes each view layer's samples into the first header. */
function samplesOf({ passes, parts }: { readonly passes: Passes; readonly parts: NoisyFrame['parts'] }): number {
  const { attributes } = parts[0].part;
  const keys = [...attributes.keys()].filter((key) => /^cycles\.(.+\.)?samples$/.test(key));
  const own = keys.find((key) => passes.target.layer.name.startsWith(key.slice('cycles.'.length, -'samples'.length)));
  const samples = Number(textAttribute(attributes, own ?? keys[0]));
  return samples >= 1 ? Math.min(samples, MAX_SPP) : DEFAULT_SPP;
}
