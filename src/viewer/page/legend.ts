import type { DisplayView } from '../../display/display.ts';
import { RAMP_STOPS } from '../../display/ramp.ts';
import { element, part } from './dom.ts';

interface ViewDescription {
  readonly label: string;
  readonly meaning?: string;
  /** Values at the start, middle and end of the colour ramp. */
  readonly ticks?: readonly [string, string, string];
}

const SHARE = ['0', '0.5', '1'] as const;

export const VIEW_DESCRIPTIONS: Readonly<Record<DisplayView, ViewDescription>> = {
  image: { label: 'Image' },
  raw: { label: 'Raw', meaning: 'What the tracer found in this frame alone.' },
  'sample-map': { label: 'Sample map', meaning: 'Paths traced in each pixel.', ticks: ['⅛×', 'mean', '8×'] },
  albedo: { label: 'Albedo', meaning: 'Surface colour, seen through mirrors and clear glass.' },
  normal: { label: 'Normal', meaning: 'World-space x, y and z as red, green and blue.' },
  depth: { label: 'Depth', meaning: 'Distance from the camera.', ticks: ['4× (far)', 'mean', '¼× (near)'] },
  motion: { label: 'Motion', meaning: 'Grey is at rest. More red is rightwards, more green downwards.' },
  'motion-error': {
    label: 'Motion error',
    meaning: 'Motion that the camera does not explain.',
    ticks: ['0', '1 px', '2 px'],
  },
  reactive: { label: 'Reactive mask', meaning: 'How far a material distrusts its history.', ticks: SHARE },
  'history-weight': { label: 'History weight', meaning: 'The share that earlier frames have.', ticks: SHARE },
  rejection: { label: 'Rejection', meaning: 'Red: history was dropped. Green: its colour was corrected.' },
  variance: { label: 'Variance', meaning: 'Of exposed luminance.', ticks: ['10⁻⁶', '10⁻³', '1'] },
  'filtered-current': { label: 'Filtered frame', meaning: 'This frame after the predicted kernels.' },
  'filtered-history': { label: 'Filtered history', meaning: 'The warped history after its predicted kernel.' },
  'alpha-t': { label: 'History blend (αₜ)', meaning: "The network's weight for the history.", ticks: SHARE },
};

export function showLegend(view: DisplayView): void {
  const { label, meaning, ticks } = VIEW_DESCRIPTIONS[view];
  const legend = part('legend');
  legend.hidden = !meaning;
  legend.replaceChildren(element('p', {}, element('strong', {}, label), ` ${meaning}`));
  if (!ticks) return;
  const ramp = element('div', { className: 'ramp' });
  ramp.style.background = `linear-gradient(to right, ${RAMP_STOPS.map((stop) => `rgb(${stop})`)})`;
  legend.append(ramp, element('div', { className: 'ticks' }, ...ticks.map((tick) => element('span', {}, tick))));
}
