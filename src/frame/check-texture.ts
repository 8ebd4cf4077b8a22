import { SteadylightError } from '../error.ts';
import { TextureUsage } from '../gpu/flags.ts';
import { formatSize, type Size, sameSize } from '../image/image.ts';

const FORMATS = {
  color: [
    'rgba16float',
    'rgba32float',
    'rg11b10ufloat',
    'rgb10a2unorm',
    'rgba8unorm',
    'rgba8unorm-srgb',
    'bgra8unorm',
    'bgra8unorm-srgb',
  ],
  /** Four signed channels. */
  float: ['rgba16float', 'rgba32float'],
  /** At least two signed channels. */
  vector: ['rg16float', 'rg32float', 'rgba16float', 'rgba32float'],
  /** At least one channel. */
  scalar: ['r8unorm', 'r16float', 'r32float', 'rgba8unorm', 'rgba16float', 'rgba32float'],
  depth: ['depth16unorm', 'depth24plus', 'depth24plus-stencil8', 'depth32float', 'depth32float-stencil8', 'r32float'],
  /** At least one channel, with a range beyond 1. */
  length: ['r16float', 'r32float', 'rg16float', 'rg32float', 'rgba16float', 'rgba32float'],
  uint: ['r8uint', 'r16uint', 'r32uint'],
} as const satisfies Record<string, readonly GPUTextureFormat[]>;

export type TextureKind = keyof typeof FORMATS;

/** Refuses a host's texture by name, before WebGPU would fail the host's whole command buffer over it. */
export function checkTexture(
  name: string,
  texture: GPUTexture,
  { size, kind }: { size: Size; kind: TextureKind },
): void {
  const refuse = (problem: string): never => {
    throw new SteadylightError('bad-texture', `The ${name} texture ${problem}.`);
  };
  const formats: readonly string[] = FORMATS[kind];
  if (!texture?.format) refuse('is missing. Pass a GPUTexture');
  if (!sameSize(texture, size)) refuse(`is ${formatSize(texture)}. Make it ${formatSize(size)}`);
  if (!formats.includes(texture.format)) refuse(`has format ${texture.format}. Use one of ${formats.join(', ')}`);
  if (!(texture.usage & TextureUsage.TEXTURE_BINDING)) refuse('cannot be read. Add TEXTURE_BINDING to its usage');
  if (texture.sampleCount !== 1) refuse('is multisampled. Resolve it first');
  if (texture.dimension !== '2d' || texture.depthOrArrayLayers !== 1) refuse('has layers. Pass a single 2D image');
}
