import { SteadylightError } from '../error.ts';
import type { AnimationChannel } from './scene.ts';

/** Writes the channel's value at `time` into `out`, whose length is that of one value (glTF 2.0, appendix C). */
export function sampleChannel(channel: AnimationChannel, time: number, out: Float64Array): void {
  const { times, values, interpolation, path } = channel;
  const size = out.length;
  const key = keyAtOrBefore(times, time);
  const isCubic = interpolation === 'cubic';
  // A cubic key holds its in-tangent, its value and its out-tangent.
  const stride = isCubic ? 3 * size : size;
  const from = key * stride + (isCubic ? size : 0);
  const to = from + stride;
  if (interpolation === 'step' || key === times.length - 1 || time <= times[key]) {
    for (let i = 0; i < size; i++) out[i] = values[from + i];
    return;
  }
  const span = times[key + 1] - times[key];
  const t = (time - times[key]) / span;
  if (isCubic) {
    const toWeight = t * t * (3 - 2 * t);
    const outWeight = span * t * (t - 1) ** 2;
    const inWeight = span * t * t * (t - 1);
    for (let i = 0; i < size; i++) {
      const tangents = outWeight * values[from + size + i] + inWeight * values[to - size + i];
      out[i] = values[from + i] + toWeight * (values[to + i] - values[from + i]) + tangents;
    }
  } else if (path === 'rotation') {
    slerp(values, from, to, t, out);
  } else {
    for (let i = 0; i < size; i++) out[i] = values[from + i] + t * (values[to + i] - values[from + i]);
  }
}

/** Brings `time` into a clip that repeats. The clip's end itself shows the last key, not the first. */
export function loopTime(time: number, duration: number): number {
  if (!Number.isFinite(time)) throw new SteadylightError('bad-option', `time is ${time}. Give a number of seconds.`);
  if (time >= 0 && time <= duration) return time;
  return duration > 0 ? time - Math.floor(time / duration) * duration : 0;
}

function keyAtOrBefore(times: Float32Array, time: number): number {
  let low = 0;
  let high = times.length - 1;
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (times[middle] <= time) low = middle;
    else high = middle - 1;
  }
  return low;
}

function slerp(values: Float32Array, from: number, to: number, t: number, out: Float64Array): void {
  let cosine = 0;
  for (let i = 0; i < 4; i++) cosine += values[from + i] * values[to + i];
  const angle = Math.acos(Math.min(Math.abs(cosine), 1));
  const toWeight = angle < 1e-3 ? t : Math.sin(t * angle) / Math.sin(angle);
  const fromWeight = angle < 1e-3 ? 1 - t : Math.sin((1 - t) * angle) / Math.sin(angle);
  const shortestWay = cosine < 0 ? -1 : 1;
  // Equal keys give exactly that key, so a held rotation has no motion.
  const isHeld = out.every((_, i) => values[from + i] === values[to + i]);
  for (let i = 0; i < 4; i++) {
    out[i] = isHeld ? values[from + i] : fromWeight * values[from + i] + shortestWay * toWeight * values[to + i];
  }
}
