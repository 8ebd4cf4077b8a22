import type { ModelFile, ModelPreset } from './model.ts';

/** Where the package's own models are. Bundlers follow a URL only when it is spelt out like this. */
export function presetFileUrl(preset: ModelPreset, file: ModelFile): URL {
  return {
    fast: {
      'model.json': new URL('../../models/fast/model.json', import.meta.url),
      'sampler.onnx': new URL('../../models/fast/sampler.onnx', import.meta.url),
      'denoiser.onnx': new URL('../../models/fast/denoiser.onnx', import.meta.url),
    },
    small: {
      'model.json': new URL('../../models/small/model.json', import.meta.url),
      'sampler.onnx': new URL('../../models/small/sampler.onnx', import.meta.url),
      'denoiser.onnx': new URL('../../models/small/denoiser.onnx', import.meta.url),
    },
    large: {
      'model.json': new URL('../../models/large/model.json', import.meta.url),
      'sampler.onnx': new URL('../../models/large/sampler.onnx', import.meta.url),
      'denoiser.onnx': new URL('../../models/large/denoiser.onnx', import.meta.url),
    },
  }[preset][file];
}
