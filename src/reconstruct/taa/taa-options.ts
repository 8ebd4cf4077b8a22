import { checkChoice, checkRange, withDefaults } from '../../options.ts';

export interface TaaOptions {
  /** Whether history is held to the colours around its pixel. Off, ghosts show what the correction hides. */
  readonly colorCorrection: boolean;
  /** `clip` moves history towards the centre of the colour box; `clamp` limits each channel. */
  readonly correction: 'clip' | 'clamp';
  /** The box's half-width in standard deviations, from 0.75 (less ghosting) to 1.25 (less flicker). */
  readonly gamma: number;
  /** The current frame's weight where nothing moves or changes. */
  readonly minWeight: number;
  /** Its weight under motion or a change of light. */
  readonly maxWeight: number;
  /** Its weight from 32 pixels a frame. */
  readonly fastWeight: number;
  /** The least it weighs in frames that are declared still. Until then the result is a plain mean. */
  readonly restWeight: number;
  /** The relative difference in depth that still counts as the same surface. */
  readonly depthTolerance: number;
  /** From 0 to 1. It acts on the output alone, and also sharpens noise. */
  readonly sharpness: number;
  /** Allocates and fills `debugImages`. */
  readonly debug: boolean;
}

export const DEFAULT_TAA_OPTIONS: TaaOptions = {
  colorCorrection: true,
  correction: 'clip',
  gamma: 1.25,
  minWeight: 0.05,
  maxWeight: 0.1,
  fastWeight: 0.4,
  restWeight: 1 / 1024,
  depthTolerance: 0.03,
  sharpness: 0,
  debug: false,
};

export function checkedTaaOptions(given?: Partial<TaaOptions>): TaaOptions {
  const options = withDefaults(DEFAULT_TAA_OPTIONS, given);
  checkChoice('correction', options.correction, ['clip', 'clamp']);
  checkRange('gamma', options.gamma, 0.75, 1.25);
  checkRange('minWeight', options.minWeight, 0.01, 1);
  checkRange('maxWeight', options.maxWeight, options.minWeight, 1);
  checkRange('fastWeight', options.fastWeight, options.maxWeight, 1);
  checkRange('restWeight', options.restWeight, 1 / 1024, 1);
  checkRange('depthTolerance', options.depthTolerance, 0.005, 1);
  checkRange('sharpness', options.sharpness, 0, 1);
  return options;
}
