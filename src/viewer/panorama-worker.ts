import { messageOf } from '../error.ts';
import { decodeImage } from '../image/decode.ts';

/** Replies with the image, or with the message that says why there is none. */
self.onmessage = async ({ data: file }: MessageEvent<File>): Promise<void> => {
  try {
    const { width, height, data } = await decodeImage(new Uint8Array(await file.arrayBuffer()), file.name);
    self.postMessage({ width, height, data }, { transfer: [data.buffer] });
  } catch (error) {
    self.postMessage(messageOf(error));
  }
};
