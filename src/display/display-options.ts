import { checkChoice, checkRange } from '../options.ts';

/** Views that every method has. */
const FRAME_VIEWS = [
  'image',
  'raw',
  'sample-map',
  'albedo',
  'normal',
  'depth',
  'motion',
  'motion-error',
  'reactive',
] as const;

/** Views of a method's inner state. Each needs the debug image of its name. */
export const DEBUG_VIEWS = [
  'history-weight',
  'rejection',
  'variance',
  'filtered-current',
  'filtered-history',
  'alpha-t',
] as const;

export const DISPLAY_VIEWS = [...FRAME_VIEWS, ...DEBUG_VIEWS] as const;
export type DisplayView = (typeof DISPLAY_VIEWS)[number];

export const TONE_MAPS = ['neutral', 'agx', 'aces', 'linear', 'reinhard'] as const;
export type ToneMap = (typeof TONE_MAPS)[number];

export interface DisplayOptions {
  readonly view: DisplayView;
  /** Radiance is multiplied by 2 to this power. `auto` takes the metered exposure. */
  readonly exposure: 'auto' | number;
  /** Another view's `frame`, whose automatic exposure is then used, so that the two can be compared. */
  readonly meteredBy?: { readonly displayMetering: GPUBuffer };
  readonly toneMap: ToneMap;
  /** True for a canvas; false gives straight alpha, as PNG stores it. */
  readonly premultiplied: boolean;
}

export const DEFAULT_DISPLAY_OPTIONS: DisplayOptions = {
  view: 'image',
  exposure: 'auto',
  meteredBy: undefined,
  toneMap: 'neutral',
  premultiplied: true,
};

const MAX_EXPOSURE_EV = 64;

export function checkDisplayOptions({ view, exposure, toneMap }: Omit<DisplayOptions, 'premultiplied'>): void {
  checkChoice('view', view, DISPLAY_VIEWS);
  checkChoice('toneMap', toneMap, TONE_MAPS);
  if (exposure !== 'auto') checkRange('exposure', exposure, -MAX_EXPOSURE_EV, MAX_EXPOSURE_EV);
}
