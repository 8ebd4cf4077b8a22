import type { FloatImage } from './image.ts';

/** Of linear Rec. 709. */
export function luminance(r: number, g: number, b: number): number {
  return 0.2126 * r + 0.7152 * g + 0.0722 * b;
}

/** Against a reference's, it shows the light that a method loses or invents. */
export function meanLuminance({ data }: FloatImage): number {
  let sum = 0;
  for (let i = 0; i < data.length; i += 4) sum += luminance(data[i], data[i + 1], data[i + 2]);
  return sum / (data.length / 4);
}
