import { BufferSource, EncodedPacketSink, Input, MP4 } from 'mediabunny';

/** An MP4's duration, and the RGB bytes of its frames as the page's browser decodes them. */
export async function decodeVideo(page, bytes) {
  const track = await new Input({ source: new BufferSource(bytes), formats: [MP4] }).getPrimaryVideoTrack();
  const { description, ...config } = await track.getDecoderConfig();
  const chunks = [];
  for await (const { type, microsecondTimestamp: timestamp, data } of new EncodedPacketSink(track).packets()) {
    chunks.push({ type, timestamp, data: Uint8Array.from(data) });
  }
  const frames = await page.evaluate(decodeChunks, [{ ...config, description }, chunks]);
  return { duration: await track.computeDuration(), frames };
}

async function decodeChunks([config, chunks]) {
  const { codedWidth: width, codedHeight: height } = config;
  const copy = new OffscreenCanvas(width, height).getContext('2d', { willReadFrequently: true });
  const frames = [];
  const output = (frame) => {
    copy.drawImage(frame, 0, 0);
    frames.push([...copy.getImageData(0, 0, width, height).data].filter((_, i) => i % 4 < 3));
    frame.close();
  };
  const decoder = new VideoDecoder({ output, error: reportError });
  decoder.configure(config);
  for (const chunk of chunks) decoder.decode(new EncodedVideoChunk(chunk));
  await decoder.flush();
  return frames;
}
