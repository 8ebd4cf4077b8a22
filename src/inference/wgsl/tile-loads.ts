import type { Layer, View } from './layers.ts';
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

/** The binding of one term of one part of a layer's source. */
export function sourceName(part: number, term: number): string {
  return `source${part}_${term}`;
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

/** Statements that load the window of input plane `plane`. Concatenation, upsampling and sums happen here. */
export function loadWindow({ source }: Layer, window: InputWindow): string[] {
  const pixels = grid(window.x.length, window.y.length);
  const branches = source.map((sum, part) => {
    const loads = pixels.map(([x, y]) => {
      const terms = sum.map((view, term) => `${sourceName(part, term)}[${sourceIndex(view, window, x, y)}]`);
      return `${inputName(x, y)} = ${terms.join(' + ')};`;
    });
    const condition = part < source.length - 1 ? `if (plane < layer.partEnds[${part}])` : '';
    const partPlane = part > 0 ? `plane - layer.partEnds[${part - 1}]` : 'plane';
    return [`${condition} {`, `let partPlane = ${partPlane};`, ...loads, '}'].join('\n');
  });
  const zeroPadding = pixels.map(
    ([x, y]) =>
      `${inputName(x, y)} = select(Channels(), ${inputName(x, y)}, x${x} == raw_x${x} && y${y} == raw_y${y});`,
  );
  return [
    ...pixels.map(([x, y]) => `var ${inputName(x, y)}: Channels;`),
    branches.join(' else '),
    ...(window.padding > 0 ? ['if (isAtEdge) {', ...zeroPadding, '}'] : []),
  ];
}

function sourceIndex({ upsampled }: View, window: InputWindow, x: number, y: number): string {
  if (!upsampled) return `denseIndex(inputSize, partPlane, vec2u(x${x}, y${y}))`;
  // Two pixels that repeat one coarse pixel get the same expression, so that the compiler loads it once.
  const firstOfPair = (i: number, { isAligned }: WindowAxis): number =>
    isAligned ? Math.max(0, i - ((i + window.padding) % 2)) : i;
  return `denseIndex(inputSize / 2, partPlane, vec2u(x${firstOfPair(x, window.x)}, y${firstOfPair(y, window.y)}) / 2)`;
}
