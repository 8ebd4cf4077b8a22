import { BUILTIN_SCENES } from '../scene/builtin/index.ts';
import type { Choice } from './control-list.ts';
import { chosenIndex } from './director.ts';
import { debounced, element, part } from './dom.ts';
import { watchFiles } from './dropped-files.ts';
import { watchGestures } from './gestures.ts';
import { showLegend, VIEW_DESCRIPTIONS } from './legend.ts';
import { showFailure, showNotice } from './messages.ts';
import { createSettingsPanel, showChoices } from './settings-panel.ts';
import { Viewer, type ViewerState } from './viewer.ts';
import { optionsFromQuery, queryOf } from './viewer-options.ts';

const QUICK_VIEWS = ['image', 'raw', 'sample-map'] as const;
const SCENES = Object.keys(BUILTIN_SCENES).map(
  (name): Choice => [name, name[0].toUpperCase() + name.slice(1).replaceAll('-', ' ')],
);

function start(): void {
  const canvas = part<HTMLCanvasElement>('canvas');
  const [sceneMenu, picker, play] = [part<HTMLSelectElement>('scene'), part<HTMLInputElement>('picker'), part('play')];
  let options = optionsFromQuery(location.search);
  const viewer = new Viewer(canvas, options, show);
  const showSettings = createSettingsPanel((changes) => viewer.change(changes));
  const viewButtons = QUICK_VIEWS.map((view) =>
    element('button', { value: view, onclick: () => viewer.change({ view }) }, VIEW_DESCRIPTIONS[view].label),
  );
  // Browsers limit how often the address may change.
  const showAddress = debounced(300, () => {
    history.replaceState(null, '', Object.assign(new URL(location.href), { search: queryOf(options) }));
  });

  function show(state: ViewerState): void {
    options = state.options;
    showSettings(state);
    showChoices(sceneMenu, SCENES, options.scene, state.scene.name);
    showLegend(options.view);
    showAddress();
    for (const button of viewButtons) button.ariaPressed = String(button.value === options.view);
    play.hidden = chosenIndex(state.scene, 'animation', options) < 0;
    play.textContent = options.play ? 'Pause' : 'Play';
    canvas.classList.toggle('see-through', options.background === 'transparent');
  }

  canvas.classList.toggle('fixed-size', options.size !== 'window');
  showChoices(sceneMenu, SCENES, options.scene);
  part('quick-views').append(...viewButtons);
  part('open').addEventListener('click', () => picker.click());
  part('reset').addEventListener('click', () => viewer.resetCamera());
  part('notice-close').addEventListener('click', () => showNotice());
  play.addEventListener('click', () => viewer.change({ play: !options.play }));
  sceneMenu.addEventListener('change', () => viewer.openScene(sceneMenu.value));
  canvas.addEventListener('keydown', ({ key }) => {
    if (key === 'Home') viewer.resetCamera();
    if (key === ' ') play.click();
  });
  addEventListener(
    'resize',
    debounced(150, () => viewer.change()),
  );
  watchGestures(canvas, (gesture) => viewer.move(gesture));
  watchFiles(picker, (files) => viewer.openFiles(files));
}

try {
  start();
} catch (error) {
  showFailure(error);
}
