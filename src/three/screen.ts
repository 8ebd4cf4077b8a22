import { readTexels } from '../gpu/readback.ts';
import type { Resources } from '../gpu/resources.ts';
import { type ByteImage, type Size, sameSize } from '../image/image.ts';
import { targetTexture } from '../pipeline/render-request.ts';
import type { Renderer } from '../pipeline/renderer.ts';
import type { Backdrop, BackdropView } from './backdrop.ts';

export type Canvas = HTMLCanvasElement | OffscreenCanvas;

/** Puts a renderer's last frame, over the scene's background, on the canvas or into an image. */
export class Screen {
  readonly #resources: Resources;
  readonly #canvas: Canvas | undefined;
  readonly #backdrop: Backdrop;
  #foreground: { readonly resources: Resources; readonly texture: GPUTexture } | undefined;

  constructor(resources: Resources, canvas: Canvas | undefined, backdrop: Backdrop) {
    this.#resources = resources;
    this.#canvas = canvas;
    this.#backdrop = backdrop;
  }

  /** That of the canvas, unless there is none or it is collapsed. */
  get size(): Size | undefined {
    const { width = 0, height = 0 } = this.#canvas ?? {};
    return width * height > 0 ? { width, height } : undefined;
  }

  resize({ width, height }: Size): void {
    if (this.#canvas && !sameSize(this.#canvas, { width, height })) Object.assign(this.#canvas, { width, height });
  }

  show(renderer: Renderer, view: BackdropView): void {
    if (!this.#canvas || !this.size) return;
    this.#draw(renderer, view, targetTexture(this.#resources.device, this.#canvas), true);
  }

  async read(renderer: Renderer, view: BackdropView): Promise<ByteImage> {
    const { size } = renderer.settings;
    const scope = this.#resources.child();
    try {
      const target = scope.texture('display image', size, 'rgba8unorm');
      this.#draw(renderer, view, target, false);
      return { ...size, data: await readTexels(scope.device, target) };
    } finally {
      scope.dispose();
    }
  }

  #draw(renderer: Renderer, view: BackdropView, target: GPUTexture, isPremultiplied: boolean): void {
    const { size } = renderer.settings;
    if (!this.#foreground || !sameSize(this.#foreground.texture, size)) {
      this.#foreground?.resources.dispose();
      const resources = this.#resources.child();
      this.#foreground = { resources, texture: resources.texture('foreground', size, 'rgba8unorm') };
    }
    renderer.present(this.#foreground.texture, view.tone);
    this.#backdrop.draw(this.#foreground.texture, target, view, isPremultiplied);
  }
}
