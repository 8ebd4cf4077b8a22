import { BUILTIN_SCENES } from '../../scene/builtin/index.ts';
import type { ViewerState } from '../viewer.ts';
import { dialogPart, element, part } from './dom.ts';

const PICTURES = import.meta.glob<string>('../gallery/*.webp', { eager: true, import: 'default' });
const CAPTIONS: Readonly<Record<string, string>> = {
  showcase: 'Metal, glass, glaze and velvet',
  cornell: 'Bounced light and a caustic',
  'moving-occluder': 'Disocclusion and a shadow',
  'fast-emitter': 'A small, fast light',
  'light-switch': 'Light that changes at once',
  'thin-lines': 'Wires thinner than a pixel',
  'moire-floor': 'Fine patterns to the horizon',
  'moving-mirror': 'Reflections in motion',
  'camera-cut': 'A cut every two seconds',
};

function titleOf(name: string): string {
  return name[0].toUpperCase() + name.slice(1).replaceAll('-', ' ');
}

/** Builds the dialog of built-in scenes and file pickers, and gives the function that brings it up to date. */
export function createGallery(openScene: (name: string) => void): (state: ViewerState) => void {
  const dialog = dialogPart('gallery');
  const cards = Object.keys(BUILTIN_SCENES).map((name) =>
    element(
      'button',
      { value: name, onclick: () => openScene(name) },
      element('img', { src: PICTURES[`../gallery/${name}.webp`], alt: '', loading: 'lazy' }),
      element('strong', {}, titleOf(name)),
      element('span', {}, CAPTIONS[name] ?? ''),
    ),
  );
  part('scenes').append(...cards);
  part('scene').addEventListener('click', () => dialog.showModal());
  part('open').addEventListener('click', () => part('picker').click());
  part('open-files').addEventListener('click', () => part('picker').click());
  part('open-folder').addEventListener('click', () => part('folder-picker').click());
  addEventListener('dragenter', () => dialog.close());
  return ({ options, scene }) => {
    const title = Object.hasOwn(BUILTIN_SCENES, options.scene) ? titleOf(options.scene) : scene.name;
    part('scene-name').textContent = title;
    document.title = `${title} · Steadylight`;
    for (const card of cards) card.ariaCurrent = String(card.value === options.scene);
  };
}
