import type { Backend } from '../inference/library/backend.ts';
import { tfjs as portable } from '../inference/tfjs/index.ts';
import { installWebGpuGlobals } from './webgpu-globals.ts';

/** What `steadylight/tfjs` gives in Node. */
export const tfjs: Backend = {
  ...portable,
  async compile(resources, bound) {
    await installWebGpuGlobals();
    return portable.compile(resources, bound);
  },
};
