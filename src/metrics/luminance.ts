import type { FloatImage } from '../image/image.ts';

/** The mean Rec. 709 luminance. Against a reference's, it shows the light that a method loses or invents. */
export function meanLuminance({ data }: FloatImage): number {
  let sum = 0;
  for (let i = 0; i < data.length; i += 4) sum += 0.2126 * data[i] + 0.7152 * data[i + 1] + 0.0722 * data[i + 2];
  return sum / (data.length / 4);
}
