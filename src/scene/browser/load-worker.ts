import { messageOf, SteadylightError } from '../../error.ts';
import { readScene } from '../gltf/read-scene.ts';
import { decodeImage } from './decode-image.ts';
import type { LoadReply, LoadRequest } from './messages.ts';
import { openOrigin } from './open-origin.ts';

/** The share of the progress bar that a download takes. */
const DOWNLOAD_SHARE = 0.5;

self.onmessage = async ({ data: request }: MessageEvent<LoadRequest>): Promise<void> => {
  const { origin, scene: choice } = request;
  const start = typeof origin === 'string' ? DOWNLOAD_SHARE : 0;
  try {
    const files = await openOrigin(request, (done) =>
      reply({ progress: { step: 'Downloading', fraction: start * done } }),
    );
    const scene = await readScene(
      { ...files, decodeImage },
      {
        scene: choice,
        onProgress: ({ step, fraction }) => reply({ progress: { step, fraction: start + (1 - start) * fraction } }),
      },
    );
    reply({ scene }, [...buffersIn([scene.primitives, scene.images], new Set())]);
  } catch (error) {
    reply({ code: error instanceof SteadylightError ? error.code : 'bad-scene', message: messageOf(error) });
  }
};

function reply(message: LoadReply, transfer: Transferable[] = []): void {
  self.postMessage(message, { transfer });
}

function buffersIn(value: unknown, found: Set<ArrayBuffer>): Set<ArrayBuffer> {
  if (ArrayBuffer.isView(value)) found.add(value.buffer as ArrayBuffer);
  else if (typeof value === 'object' && value) for (const member of Object.values(value)) buffersIn(member, found);
  return found;
}
