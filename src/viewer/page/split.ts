import type { PaneStatus } from '../pane.ts';
import type { FrameStatus } from '../session.ts';
import type { Viewer, ViewerState } from '../viewer.ts';
import type { ViewerMethod } from '../viewer-options.ts';
import { METHOD_LABELS } from './control-list.ts';
import { part } from './dom.ts';
import { showChoices } from './settings-panel.ts';

const KEY_STEPS: Readonly<Record<string, number>> = { ArrowLeft: -0.02, ArrowRight: 0.02, Home: -1, End: 1 };

/** The comparison: its button, its divider, and the menus of its two sides. */
export class Split {
  readonly #menus = {
    compare: part<HTMLSelectElement>('left-method'),
    method: part<HTMLSelectElement>('right-method'),
  };
  #lastCompared: ViewerMethod = 'raw';

  constructor(viewer: Viewer) {
    const divider = part('divider');
    const moveTo = (split: number): void =>
      viewer.change({ split: Number(Math.min(1, Math.max(0, split)).toFixed(3)) });
    divider.addEventListener('pointerdown', ({ pointerId }) => divider.setPointerCapture(pointerId));
    divider.addEventListener('pointermove', ({ pointerId, clientX }) => {
      const { x, width } = part('stage').getBoundingClientRect();
      if (divider.hasPointerCapture(pointerId)) moveTo((clientX - x) / width);
    });
    divider.addEventListener('keydown', ({ key }) => {
      if (key in KEY_STEPS) moveTo(viewer.options.split + KEY_STEPS[key]);
    });
    for (const [key, menu] of Object.entries(this.#menus)) {
      menu.addEventListener('change', () => viewer.change({ [key]: menu.value }));
    }
    part('compare').addEventListener('click', () => {
      const { compare, method } = viewer.options;
      const other = method === 'raw' ? 'neural' : 'raw';
      const opened = this.#lastCompared === method ? other : this.#lastCompared;
      viewer.change({ compare: compare === 'none' ? opened : 'none' });
    });
  }

  showState({ options: { compare, method, split } }: ViewerState): void {
    if (compare !== 'none') this.#lastCompared = compare;
    part('compare').ariaPressed = String(compare !== 'none');
    part('stage').style.setProperty('--split', `${100 * split}%`);
    part('divider').ariaValueNow = String(Math.round(100 * split));
    showChoices(this.#menus.compare, Object.entries(METHOD_LABELS), this.#lastCompared);
    showChoices(this.#menus.method, Object.entries(METHOD_LABELS), method);
  }

  /** The split comes and goes with the frames, not the settings, so that no side is ever empty. */
  showFrame({ main, left }: FrameStatus): void {
    document.body.classList.toggle('comparing', left !== undefined);
    if (!left) return;
    part('left-samples').textContent = samplesOf(left);
    part('right-samples').textContent = samplesOf(main);
  }
}

function samplesOf({ method, report, restSpp }: PaneStatus): string {
  const frames = method === 'raw' || report.stillFrames === 0 ? '' : ` × ${report.stillFrames + 1}`;
  const samples = method === 'accumulate' ? `${restSpp} spp` : `${report.spp} spp${frames}`;
  return report.scale < 1 ? `${samples} at ${report.scale}` : samples;
}
