import {
  checkDisplayOptions,
  DEBUG_VIEWS,
  DEFAULT_DISPLAY_OPTIONS,
  DISPLAY_VIEWS,
  type DisplayOptions,
  type DisplayView,
} from '../display/display.ts';
import { SteadylightError } from '../error.ts';
import type { Size } from '../image/image.ts';
import { BACKEND_NAMES, type BackendName } from '../inference/library/backend.ts';
import { onnx } from '../inference/onnx/index.ts';
import { tfjs } from '../inference/tfjs/index.ts';
import { checkChoice, checkRange, withDefaults } from '../options.ts';
import { checkSettings, DEFAULT_SETTINGS, type Method, type RenderSettings } from '../pipeline/settings.ts';
import { DEFAULT_SCENE } from '../scene/builtin/index.ts';

const ENVIRONMENTS = ['scene', 'studio', 'none', 'file'] as const;

type SharedSettings = 'method' | 'sampling' | 'spp' | 'bounces' | 'background' | 'ground' | 'colorCorrection';

/** All that a user can set. Each is a URL parameter of the same name; docs/viewer.md explains them. */
export interface ViewerOptions extends Pick<RenderSettings, SharedSettings>, Omit<DisplayOptions, 'premultiplied'> {
  /** Empty for a file that the user opened, which has no address. */
  readonly scene: string;
  readonly model: string;
  readonly backend: BackendName;
  /** `WxH`, or `window`. */
  readonly size: string;
  readonly megapixels: number;
  readonly scale: 'auto' | number;
  readonly budgetMs: number;
  readonly restSpp: number;
  readonly env: (typeof ENVIRONMENTS)[number];
  readonly envRotation: number;
  readonly envIntensity: number;
  readonly depthOfField: number;
  /** These three take a name or an index. A scene that has none ignores 0, and -1 chooses none. */
  readonly camera: number | string;
  readonly animation: number | string;
  readonly variant: number | string;
  readonly play: boolean;
}

const { method, sampling, spp, bounces, background, colorCorrection } = DEFAULT_SETTINGS;
const { view, exposure, toneMap } = DEFAULT_DISPLAY_OPTIONS;

export const SCENE_CHOICES = { camera: 0, animation: 0, variant: -1 } as const;

const DEFAULT_OPTIONS: ViewerOptions = {
  ...{ method, sampling, spp, bounces, background, colorCorrection, view, exposure, toneMap, ...SCENE_CHOICES },
  scene: DEFAULT_SCENE,
  model: 'fast',
  backend: 'wgsl',
  size: 'window',
  megapixels: 2,
  scale: 'auto',
  budgetMs: 16,
  restSpp: 2048,
  ground: true,
  env: 'scene',
  envRotation: 0,
  envIntensity: 1,
  depthOfField: 0,
  play: true,
};

const BACKENDS = { wgsl: 'wgsl', onnx, tfjs } as const;
/** With its sides rounded up to 32, a window of this size is still within the libraries' limit. */
const MAX_LIBRARY_MEGAPIXELS = 1.9;
const TEXT_OPTIONS = ['scene', 'model', 'size'];
const TEMPORAL_VIEWS: readonly DisplayView[] = ['history-weight', 'rejection', 'variance'];
const METHOD_VIEWS: Readonly<Record<Method, readonly DisplayView[]>> = {
  neural: DEBUG_VIEWS,
  svgf: TEMPORAL_VIEWS,
  taa: TEMPORAL_VIEWS,
  accumulate: TEMPORAL_VIEWS,
};

function isDebugView(name: DisplayView): boolean {
  return METHOD_VIEWS.neural.includes(name);
}

export function viewsOf(chosen: Method): DisplayView[] {
  return DISPLAY_VIEWS.filter((name) => !isDebugView(name) || METHOD_VIEWS[chosen].includes(name));
}

/** An option's value from its text in a URL or a form. */
export function parseValue(key: string, text: string): string | number | boolean {
  if (typeof DEFAULT_OPTIONS[key as keyof ViewerOptions] === 'boolean') {
    checkChoice(key, text, ['true', 'false']);
    return text === 'true';
  }
  return TEXT_OPTIONS.includes(key) || Number.isNaN(Number(text || Number.NaN)) ? text : Number(text);
}

export function optionsFromQuery(query: string): ViewerOptions {
  const given = [...new URLSearchParams(query)].map(([key, text]) => [key, parseValue(key, text)]);
  const options = withDefaults(DEFAULT_OPTIONS, Object.fromEntries(given));
  checkChoice('backend', options.backend, BACKEND_NAMES);
  checkSettings(renderSettings(options, { width: 1, height: 1 }));
  checkDisplayOptions(options);
  checkChoice('view', options.view, viewsOf(options.method));
  checkChoice('env', options.env, ENVIRONMENTS.slice(0, -1));
  checkRange('megapixels', options.megapixels, 0.01, 34);
  checkRange('restSpp', options.restSpp, 1, 2 ** 20);
  checkRange('envRotation', options.envRotation, -360, 360);
  checkRange('envIntensity', options.envIntensity, 0, 1000);
  checkRange('depthOfField', options.depthOfField, 0, 1);
  return options;
}

/** The query that brings these options back. What refers to a file that the user opened is left out. */
export function queryOf(options: ViewerOptions): string {
  const kept = {
    ...options,
    ...(options.scene === '' && { scene: DEFAULT_SCENE, ...SCENE_CHOICES }),
    ...(options.env === 'file' && { env: DEFAULT_OPTIONS.env }),
  };
  const changed = Object.entries(kept).filter(([key, value]) => value !== DEFAULT_OPTIONS[key as keyof ViewerOptions]);
  return new URLSearchParams(changed.map(([key, value]) => [key, String(value)])).toString();
}

/** The renderer's settings, all but the model, for a window of this many device pixels. */
export function renderSettings(options: ViewerOptions, windowSize: Size): Partial<RenderSettings> {
  const { method, sampling, spp, bounces, background, ground, colorCorrection, scale } = options;
  // The plain mean is the reference, so it is not upscaled unless asked.
  const isDynamic = scale === 'auto' && method !== 'accumulate';
  return {
    ...{ method, sampling, spp, bounces, background, ground, colorCorrection },
    backend: BACKENDS[options.backend],
    size: imageSize(options, windowSize),
    renderScale: scale === 'auto' ? 1 : scale,
    frameBudgetMs: isDynamic ? options.budgetMs : 0,
    debug: isDebugView(options.view),
  };
}

function imageSize(options: ViewerOptions, { width, height }: Size): Size {
  const { size } = options;
  if (size === 'window') {
    const usesLibrary = options.method === 'neural' && options.backend !== 'wgsl';
    const megapixels = Math.min(options.megapixels, usesLibrary ? MAX_LIBRARY_MEGAPIXELS : Number.POSITIVE_INFINITY);
    const shrink = Math.min(1, Math.sqrt((megapixels * 2 ** 20) / (width * height))) || 1;
    return { width: Math.max(1, Math.round(width * shrink)), height: Math.max(1, Math.round(height * shrink)) };
  }
  const match = /^(\d+)x(\d+)$/.exec(size);
  if (match) return { width: Number(match[1]), height: Number(match[2]) };
  throw new SteadylightError('bad-option', `size is "${size}". Give WIDTHxHEIGHT, such as 1280x720, or window.`);
}
