import type { Viewer, ViewerState } from '../viewer.ts';
import { dialogPart, element, part } from './dom.ts';
import { VIEW_DESCRIPTIONS } from './legend.ts';

const QUICK_VIEWS = ['image', 'raw', 'sample-map'] as const;

/** Wires the buttons below the image, and gives the function that brings them up to date. */
export function createToolbar(viewer: Viewer): (state: ViewerState) => void {
  const viewButtons = QUICK_VIEWS.map((view) =>
    element('button', { value: view, onclick: () => viewer.change({ view }) }, VIEW_DESCRIPTIONS[view].label),
  );
  part('quick-views').append(...viewButtons);
  const help = dialogPart('help');
  const actions = {
    fly: () => viewer.change({ navigation: viewer.options.navigation === 'fly' ? 'orbit' : 'fly' }),
    spin: () => viewer.change({ spin: !viewer.options.spin }),
    reset: () => viewer.direct((director) => director.resetCamera()),
    statistics: () => viewer.change({ plot: !viewer.options.plot }),
    'help-open': () => help.showModal(),
  };
  for (const [id, action] of Object.entries(actions)) part(id).addEventListener('click', action);
  return ({ options }) => {
    for (const button of viewButtons) button.ariaPressed = String(button.value === options.view);
    part('fly').ariaPressed = String(options.navigation === 'fly');
    part('spin').ariaPressed = String(options.spin);
    part('hint').textContent =
      options.navigation === 'fly' ? 'Drag to look · W A S D to fly' : 'Drag to orbit · drop a .glb';
  };
}
