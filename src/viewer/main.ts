import { type Gesture, inFlight } from './navigation.ts';
import { createBenchmarkDialog } from './page/benchmark-dialog.ts';
import { debounced, part } from './page/dom.ts';
import { watchFiles } from './page/dropped-files.ts';
import { createGallery } from './page/gallery.ts';
import { watchAiming, watchGestures } from './page/gestures.ts';
import { watchKeys } from './page/keyboard.ts';
import { showLegend } from './page/legend.ts';
import { showFailure, showNotice } from './page/messages.ts';
import { createSaveMenu } from './page/save-menu.ts';
import { createSettingsPanel } from './page/settings-panel.ts';
import { Split } from './page/split.ts';
import { Statistics } from './page/statistics.ts';
import { Timeline } from './page/timeline.ts';
import { createToolbar } from './page/toolbar.ts';
import { Viewer } from './viewer.ts';
import { fixedSize, optionsFromQuery, queryOf, type ViewerOptions } from './viewer-options.ts';

/** The button that each key presses. */
const SHORTCUTS = { home: 'reset', ' ': 'play', c: 'compare', f: 'fly', t: 'spin', g: 'scene', '?': 'help-open' };

function start(): void {
  const options = optionsFromQuery(location.search);
  const canvases = { main: part<HTMLCanvasElement>('canvas'), left: part<HTMLCanvasElement>('left-canvas') };
  const viewer = new Viewer(canvases, options, {
    onState(state) {
      for (const show of [showSettings, showGallery, showToolbar]) show(state);
      for (const widget of [split, timeline, statistics]) widget.showState(state);
      showLegend(state.options.view);
      part('stage').classList.toggle('see-through', state.options.background === 'transparent');
      showAddress();
    },
    onFrame(status) {
      split.showFrame(status);
      timeline.showTime(status.time);
      statistics.record(status);
    },
    onFrameDone(isIdle) {
      statistics.showFrameDone(isIdle);
      if (isIdle) showAddress();
    },
  });
  const showSettings = createSettingsPanel(viewer);
  const showGallery = createGallery((name) => viewer.openScene(name));
  const showToolbar = createToolbar(viewer);
  const [split, timeline, statistics] = [new Split(viewer), new Timeline(viewer), new Statistics()];
  // Browsers limit how often the address may change.
  const showAddress = debounced(300, () => {
    history.replaceState(null, '', Object.assign(new URL(location.href), { search: queryOf(viewer.options) }));
  });
  createSaveMenu(viewer);
  createBenchmarkDialog(viewer);
  sizeStage(options);
  watchInput(viewer, showAddress);
}

function sizeStage(options: ViewerOptions): void {
  const size = fixedSize(options);
  const stage = part('stage');
  stage.classList.toggle('fixed-size', size !== undefined);
  for (const [side, pixels] of Object.entries(size ?? {})) stage.style.setProperty(`--${side}`, String(pixels));
}

function watchInput(viewer: Viewer, onMove: () => void): void {
  const move = (gesture: Gesture): void => {
    viewer.direct((director) => director.move(viewer.options.navigation === 'fly' ? inFlight(gesture) : gesture));
    onMove();
  };
  const presses = Object.entries(SHORTCUTS).map(([key, id]) => [key, () => part(id).click()]);
  watchKeys(move, Object.fromEntries(presses));
  watchGestures(part('canvas'), move);
  watchAiming(part('canvas'), (offset) => viewer.direct((director) => director.aimAt(offset)));
  watchFiles([part('picker'), part('folder-picker')], (files) => viewer.openFiles(files));
  part('notice-close').addEventListener('click', () => showNotice());
  const fitWindow = debounced(150, () => viewer.change());
  addEventListener('resize', fitWindow);
}

try {
  start();
} catch (error) {
  showFailure(error);
}
