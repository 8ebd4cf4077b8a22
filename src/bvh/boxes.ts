/** Boxes in a flat list, six numbers each: the low corner, then the high one. */
export type Boxes = Float32Array;

export function clearBox(boxes: Boxes, box: number): void {
  for (let at = 6 * box; at < 6 * box + 3; at++) {
    boxes[at] = Infinity;
    boxes[at + 3] = -Infinity;
  }
}

export function copyBox(boxes: Boxes, box: number, sources: Boxes, source: number): void {
  for (let i = 0; i < 6; i++) boxes[6 * box + i] = sources[6 * source + i];
}

export function addBox(boxes: Boxes, box: number, sources: Boxes, source: number): void {
  for (let to = 6 * box, from = 6 * source; to < 6 * box + 3; to++, from++) {
    if (sources[from] < boxes[to]) boxes[to] = sources[from];
    if (sources[from + 3] > boxes[to + 3]) boxes[to + 3] = sources[from + 3];
  }
}

export function addPoint(boxes: Boxes, box: number, points: Float32Array, point: number): void {
  for (let to = 6 * box, from = 3 * point; to < 6 * box + 3; to++, from++) {
    if (points[from] < boxes[to]) boxes[to] = points[from];
    if (points[from] > boxes[to + 3]) boxes[to + 3] = points[from];
  }
}

/** Half the surface area, to which the chance that a random ray meets the box is proportional. */
export function boxArea(boxes: Boxes, box: number): number {
  const at = 6 * box;
  const x = boxes[at + 3] - boxes[at];
  const y = boxes[at + 4] - boxes[at + 1];
  const z = boxes[at + 5] - boxes[at + 2];
  return x * y + (x + y) * z;
}

/** Twice the centre's coordinate. */
export function boxMiddle(boxes: Boxes, box: number, axis: number): number {
  return boxes[6 * box + axis] + boxes[6 * box + axis + 3];
}

/** `boxArea` of the box around two others. */
export function unionArea(boxes: Boxes, first: number, second: number): number {
  const a = 6 * first;
  const b = 6 * second;
  const x = Math.max(boxes[a + 3], boxes[b + 3]) - Math.min(boxes[a], boxes[b]);
  const y = Math.max(boxes[a + 4], boxes[b + 4]) - Math.min(boxes[a + 1], boxes[b + 1]);
  const z = Math.max(boxes[a + 5], boxes[b + 5]) - Math.min(boxes[a + 2], boxes[b + 2]);
  return x * y + (x + y) * z;
}
