import type { Gesture } from './navigation.ts';

const KEY_STEP = 0.02;
const ARROWS: Readonly<Record<string, readonly [x: number, y: number]>> = {
  ArrowLeft: [KEY_STEP, 0],
  ArrowRight: [-KEY_STEP, 0],
  ArrowUp: [0, KEY_STEP],
  ArrowDown: [0, -KEY_STEP],
};
const ZOOM_KEYS: Readonly<Record<string, number>> = { '+': 0.08, '=': 0.08, '-': -0.08, _: -0.08 };
const ZOOM_PER_WHEEL_PIXEL = 0.0012;
const WHEEL_LINE_PIXELS = 33;

/** Turns the mouse, touch and keyboard input on an element into camera gestures. */
export function watchGestures(element: HTMLElement, onGesture: (gesture: Gesture) => void): void {
  const pointers = new Map<number, PointerEvent>();
  element.addEventListener('pointerdown', (event) => {
    element.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, event);
  });
  element.addEventListener('lostpointercapture', (event) => pointers.delete(event.pointerId));
  element.addEventListener('contextmenu', (event) => event.preventDefault());
  element.addEventListener('pointermove', (event) => {
    const last = pointers.get(event.pointerId);
    if (!last || gap(last, event) === 0) return;
    pointers.set(event.pointerId, event);
    const perPixel = 1 / (element.clientHeight * pointers.size);
    const step = [(event.clientX - last.clientX) * perPixel, (event.clientY - last.clientY) * perPixel] as const;
    const other = [...pointers.values()].find(({ pointerId }) => pointerId !== event.pointerId);
    if (other) onGesture({ pan: step, zoom: Math.log((gap(event, other) + 1) / (gap(last, other) + 1)) });
    else onGesture(event.buttons === 1 && !event.shiftKey ? { orbit: step } : { pan: step });
  });
  element.addEventListener(
    'wheel',
    (event) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode === event.DOM_DELTA_PIXEL ? 1 : WHEEL_LINE_PIXELS);
      // A trackpad's pinch arrives as small wheel steps with Ctrl held.
      const zoom = -pixels * ZOOM_PER_WHEEL_PIXEL * (event.ctrlKey ? 8 : 1);
      if (zoom !== 0) onGesture({ zoom: Math.min(0.4, Math.max(-0.4, zoom)) });
    },
    { passive: false },
  );
  element.addEventListener('keydown', (event) => {
    const [arrow, zoom] = [ARROWS[event.key], ZOOM_KEYS[event.key]];
    if (event.ctrlKey || event.metaKey || event.altKey || !(arrow || zoom)) return;
    event.preventDefault();
    onGesture(event.shiftKey ? { pan: arrow, zoom } : { orbit: arrow, zoom });
  });
}

function gap(a: PointerEvent, b: PointerEvent): number {
  return Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
}
