import { loadPart } from './layer-kernel.ts';
import type { Layer } from './layers.ts';
import type { Tiling } from './tiling.ts';
import { grid, inputName, range } from './unroll.ts';

/** The input pixels that one thread's tile depends on. */
export interface InputWindow {
  readonly stride: number;
  readonly padding: number;
  readonly x: WindowAxis;
  readonly y: WindowAxis;
}

interface WindowAxis {
  readonly length: number;
  /** Whether every thread's tile starts at an even input pixel. */
  readonly isAligned: boolean;
}

export function inputWindow({ convolution: { kernelSize } }: Layer, { columns, rows }: Tiling): InputWindow {
  const stride = kernelSize === 2 ? 2 : 1;
  const axis = (pixels: number): WindowAxis => ({
    length: (pixels - 1) * stride + kernelSize,
    isAligned: (pixels * stride) % 2 === 0,
  });
  return { stride, padding: kernelSize === 3 ? 1 : 0, x: axis(columns), y: axis(rows) };
}

/** Statements that give the window's coordinates: `x0`, `y0` and so on are clamped to the image. */
export function locateWindow(window: InputWindow): string[] {
  const coordinates = (['x', 'y'] as const).flatMap((axis) =>
    range(window[axis].length).flatMap((i) => [
      `let raw_${axis}${i} = corner.${axis} * ${window.stride} + ${i} - ${window.padding};`,
      `let ${axis}${i} = clampedTo(inputSize.${axis}, raw_${axis}${i});`,
    ]),
  );
  return [`let inputSize = size * ${window.stride};`, ...coordinates];
}

/** Statements that load the window of `partPlane`. Upsampling, sums and zero padding happen here. */
export function loadWindow(layer: Layer, part: number, window: InputWindow): string[] {
  // Two pixels that repeat one coarse pixel get the same expression, so that the compiler loads it once.
  const firstOfPair = (i: number, { isAligned }: WindowAxis): number =>
    isAligned ? Math.max(0, i - ((i + window.padding) % 2)) : i;
  const pixels = grid(window.x.length, window.y.length);
  const loads = pixels.map(([x, y]) => {
    const pixelOf = (upsampled: boolean): string =>
      upsampled ? `vec2u(x${firstOfPair(x, window.x)}, y${firstOfPair(y, window.y)})` : `vec2u(x${x}, y${y})`;
    return `var ${inputName(x, y)} = ${loadPart(layer, part, pixelOf)};`;
  });
  const zeroPadding = pixels.map(([x, y]) => {
    const input = inputName(x, y);
    return `${input} = select(Channels(), ${input}, x${x} == raw_x${x} && y${y} == raw_y${y});`;
  });
  return window.padding > 0 ? [...loads, 'if (isAtEdge) {', ...zeroPadding, '}'] : loads;
}
