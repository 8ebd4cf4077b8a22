import { chosenIndex } from '../director.ts';
import type { Viewer, ViewerState } from '../viewer.ts';
import { part } from './dom.ts';

/** The animation's play button and scrubber. */
export class Timeline {
  readonly #scrubber = part<HTMLInputElement>('time');
  #duration = 0;

  constructor(viewer: Viewer) {
    part('play').addEventListener('click', () => viewer.change({ play: !viewer.options.play }));
    this.#scrubber.addEventListener('input', () => {
      const time = this.#scrubber.valueAsNumber;
      viewer.change({ play: false });
      viewer.direct((director) => director.seek(time));
    });
  }

  showState({ scene, options }: ViewerState): void {
    this.#duration = scene.animations[chosenIndex(scene, 'animation', options)]?.duration ?? 0;
    this.#scrubber.max = String(this.#duration);
    part('timeline').hidden = this.#duration === 0;
    part('play').ariaLabel = options.play ? 'Pause' : 'Play';
  }

  showTime(seconds: number): void {
    if (this.#duration === 0) return;
    this.#scrubber.value = String(seconds);
    part('clock').textContent = `${seconds.toFixed(2)} / ${this.#duration.toFixed(2)} s`;
  }
}
