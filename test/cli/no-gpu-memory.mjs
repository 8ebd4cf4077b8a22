// Loaded before the command line: the GPU has no room for the albedo guide.
import { globals } from 'webgpu';
import { inflateTextures } from '../support/scarce-memory.mjs';

inflateTextures(globals.GPUDevice.prototype, (label) => label === 'albedo guide');
