import type { ModelSource } from '../model/load-model.ts';
import type { Model } from '../model/model.ts';
import { withDefaults } from '../options.ts';
import { type Conventions, checkConventions, DEFAULT_CONVENTIONS } from '../reconstruct/host/host-guides.ts';
import { checkSharedSettings, DEFAULT_SHARED_SETTINGS, type SharedSettings } from './shared-settings.ts';

export interface DenoiserSettings extends SharedSettings, Conventions {
  readonly model: Model;
  /** Checks each committed frame's inputs for the usual mistakes. It reads back from the GPU: use it to develop. */
  readonly validate: boolean;
}

/** Settings whose model may still have to be loaded. */
export type PendingSettings = Omit<DenoiserSettings, 'model'> & { readonly model: ModelSource };

const DEFAULTS: PendingSettings = {
  ...DEFAULT_SHARED_SETTINGS,
  ...DEFAULT_CONVENTIONS,
  model: 'fast',
  validate: false,
};

export function checkDenoiserSettings(given: Partial<PendingSettings>, base = DEFAULTS): PendingSettings {
  const settings = checkSharedSettings(withDefaults(base, given));
  checkConventions(settings);
  return { ...settings, motionScale: [settings.motionScale[0], settings.motionScale[1]] };
}
