import { checkChoice, withDefaults } from '../../options.ts';
import { checkedTaaOptions, type TaaOptions } from '../taa/taa-options.ts';

export interface SvgfParameters {
  /** The current frame's weight in the accumulated illumination. */
  readonly colorAlpha: number;
  /** Its weight in the luminance moments. */
  readonly momentsAlpha: number;
  /** Levels of the a-trous filter. */
  readonly passes: number;
  readonly depthSigma: number;
  readonly normalSigma: number;
  readonly luminanceSigma: number;
}

/** The values of Schied et al. 2017 and of NVIDIA's Falcor, both meant for 1 sample a pixel, and ours for 4. */
export const SVGF_PRESETS = {
  paper: { colorAlpha: 0.2, momentsAlpha: 0.2, passes: 5, depthSigma: 1, normalSigma: 128, luminanceSigma: 4 },
  falcor: { colorAlpha: 0.05, momentsAlpha: 0.2, passes: 4, depthSigma: 1, normalSigma: 128, luminanceSigma: 10 },
  tuned: { colorAlpha: 0.2, momentsAlpha: 0.2, passes: 4, depthSigma: 1, normalSigma: 128, luminanceSigma: 2 },
} as const satisfies Record<string, SvgfParameters>;

export interface SvgfOptions {
  readonly preset: keyof typeof SVGF_PRESETS;
  /** Ends with TAA. Turn it off when an `Upscaler` follows, which needs the jitter that TAA averages away. */
  readonly antialias: boolean;
  /** Options of that TAA. */
  readonly taa: Partial<Omit<TaaOptions, 'debug'>>;
  /** Allocates and fills `debugImages`. */
  readonly debug: boolean;
}

const DEFAULT_SVGF_OPTIONS: SvgfOptions = { preset: 'tuned', antialias: true, taa: {}, debug: false };

export function checkedSvgfOptions(given?: Partial<SvgfOptions>): SvgfOptions & { readonly taa: TaaOptions } {
  const options = withDefaults(DEFAULT_SVGF_OPTIONS, given);
  checkChoice('preset', options.preset, Object.keys(SVGF_PRESETS));
  return { ...options, taa: checkedTaaOptions({ ...options.taa, debug: options.debug }) };
}
