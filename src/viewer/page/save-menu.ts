import type { TaskOptions } from '../../scene/scene.ts';
import { exrOf, pngOf } from '../saving/still-images.ts';
import type { Session } from '../session.ts';
import type { Viewer } from '../viewer.ts';
import { download, part } from './dom.ts';

type Encode = (session: Session, task: Required<TaskOptions>) => Promise<Blob>;

const FORMATS: Readonly<Record<string, Encode>> = {
  png: pngOf,
  exr: exrOf,
  async mp4(session, task) {
    const { recordTurntable } = await import('../saving/turntable.ts');
    // The video is drawn on the main canvas, all of which should be seen. The next frame brings a split back.
    document.body.classList.remove('comparing');
    return recordTurntable(session, task);
  },
};

export function createSaveMenu(viewer: Viewer): void {
  part('save-menu').addEventListener('click', () => part('save-menu').hidePopover());
  for (const [extension, encode] of Object.entries(FORMATS)) {
    part(`save-${extension}`).addEventListener('click', () =>
      viewer.runJob('Saving', async (session, task) => {
        const content = await encode(session, task);
        task.signal.throwIfAborted();
        download(`${session.director.scene.name.replace(/\.(glb|gltf)$/i, '') || 'scene'}.${extension}`, content);
      }),
    );
  }
}
