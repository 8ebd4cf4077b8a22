import { expect, test } from 'vitest';
import { BufferUsage } from '../../src/gpu/flags.ts';
import { readBuffer } from '../../src/gpu/readback.ts';
import { createNodeDevice } from '../../src/node/device.ts';
import { GpuErrors } from '../../src/node/gpu-errors.ts';
import { testDevice } from '../support/gpu.ts';

const bufferOf = (device, usage) => device.createBuffer({ size: 4, usage });

test('of two frames in flight, the one with an invalid command fails rather than reads zeros', async () => {
  const device = await testDevice();
  const errors = new GpuErrors(device);
  const [bad, good] = await Promise.allSettled(
    [BufferUsage.STORAGE, BufferUsage.COPY_SRC].map((usage) =>
      errors.submitting(() => readBuffer(device, bufferOf(device, usage))),
    ),
  );
  expect(bad.reason).toMatchObject({ code: 'gpu', message: expect.stringMatching(/^The GPU rejected [^\n]*CopySrc/) });
  expect(good.value.byteLength).toBe(4);
});

test('an error after an await is caught too, and other exceptions pass through', async () => {
  const device = await testDevice();
  const errors = new GpuErrors(device);
  const late = errors.during(() => device.queue.onSubmittedWorkDone().then(() => bufferOf(device, 0)));
  await expect(late).rejects.toMatchObject({ code: 'gpu' });
  await expect(errors.during(() => Promise.reject(new Error('own')))).rejects.toThrow('own');
});

test('a lost device is named as the cause', async () => {
  const device = await createNodeDevice();
  const errors = new GpuErrors(device);
  const buffer = bufferOf(device, BufferUsage.COPY_SRC);
  device.destroy();
  await expect(errors.submitting(() => readBuffer(device, buffer))).rejects.toThrow('The GPU device was lost');
});
