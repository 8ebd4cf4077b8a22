import type { Gesture, Offset } from '../navigation.ts';

const ZOOM_PER_WHEEL_PIXEL = 0.0012;
const WHEEL_LINE_PIXELS = 33;
const TAP_PIXELS = 4;
const DOUBLE_TAP_MS = 400;

/** Turns the mouse and touch input on an element into camera gestures. */
export function watchGestures(element: HTMLElement, onGesture: (gesture: Gesture) => void): void {
  const pointers = new Map<number, PointerEvent>();
  element.addEventListener('pointerdown', (event) => {
    // Keys go to the camera again, not to the control that was last used.
    element.focus();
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
    const other = pointers.values().find(({ pointerId }) => pointerId !== event.pointerId);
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
}

/** Reports where a double click or double tap falls, from the element's centre. */
export function watchAiming(element: HTMLElement, onAim: (offset: Offset) => void): void {
  let lastTap: PointerEvent | undefined;
  let down: PointerEvent | undefined;
  element.addEventListener('pointerdown', (event) => {
    down = event;
  });
  // Not every browser makes a `dblclick` of two taps.
  element.addEventListener('pointerup', (event) => {
    const isTap = down !== undefined && event.isPrimary && event.button === 0 && gap(down, event) < TAP_PIXELS;
    const isSecond = isTap && lastTap && event.timeStamp - lastTap.timeStamp < DOUBLE_TAP_MS;
    const isDouble = isSecond && gap(lastTap as PointerEvent, event) < 4 * TAP_PIXELS;
    lastTap = isTap && !isDouble ? event : undefined;
    if (!isDouble) return;
    const { x, y, width, height } = element.getBoundingClientRect();
    onAim([(event.clientX - x - width / 2) / height, (event.clientY - y - height / 2) / height]);
  });
}

function gap(a: PointerEvent, b: PointerEvent): number {
  return Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
}
