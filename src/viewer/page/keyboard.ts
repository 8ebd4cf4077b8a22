import type { Gesture, Offset } from '../navigation.ts';

const KEY_STEP = 0.02;
const ARROWS: Readonly<Record<string, Offset>> = {
  ArrowLeft: [KEY_STEP, 0],
  ArrowRight: [-KEY_STEP, 0],
  ArrowUp: [0, KEY_STEP],
  ArrowDown: [0, -KEY_STEP],
};
const ZOOM_KEYS: Readonly<Record<string, number>> = { '+': 0.08, '=': 0.08, '-': -0.08, _: -0.08 };
/** By position, so that they lie together in every layout. Each gives an axis of `fly` and its sign. */
const FLY_KEYS: Readonly<Record<string, readonly [axis: number, sign: number]>> = {
  KeyD: [0, 1],
  KeyA: [0, -1],
  KeyE: [1, 1],
  KeyQ: [1, -1],
  KeyW: [2, 1],
  KeyS: [2, -1],
};
/** In distances to the target a second. */
const FLY_SPEED = 0.6;
const SHIFT_FACTOR = 3;
const FLY_STEP_SECONDS = { tap: 1 / 60, longest: 0.1 };

/** Whether a key is meant for the control that has the focus, or for the browser. */
function isTaken(event: KeyboardEvent): boolean {
  const owners = event.key === ' ' ? 'input, select, dialog, button, summary' : 'input, select, dialog, [role=slider]';
  return event.ctrlKey || event.metaKey || event.altKey || (event.target as Element).closest(owners) !== null;
}

/** Turns keys into camera gestures, and runs `shortcuts` by their keys in lower case. */
export function watchKeys(onGesture: (gesture: Gesture) => void, shortcuts: Record<string, () => void>): void {
  watchFlight(onGesture);
  addEventListener('keydown', (event) => {
    const [arrow, zoom, shortcut] = [ARROWS[event.key], ZOOM_KEYS[event.key], shortcuts[event.key.toLowerCase()]];
    if (isTaken(event) || event.code in FLY_KEYS || !(arrow || zoom || shortcut)) return;
    event.preventDefault();
    if (!shortcut) onGesture(event.shiftKey ? { pan: arrow, zoom } : { orbit: arrow, zoom });
    else if (!event.repeat) shortcut();
  });
}

/** Flight follows the clock while keys are held, as the keyboard's own repeat starts late and takes one key only. */
function watchFlight(onGesture: (gesture: Gesture) => void): void {
  const held = new Set<string>();
  let isFast = false;
  let frame = 0;
  const advance = (seconds: number): void => {
    const fly: [number, number, number] = [0, 0, 0];
    const distance = seconds * FLY_SPEED * (isFast ? SHIFT_FACTOR : 1);
    for (const code of held) fly[FLY_KEYS[code][0]] += FLY_KEYS[code][1] * distance;
    onGesture({ fly });
    const lastMs = performance.now();
    frame = requestAnimationFrame(() => {
      frame = 0;
      if (held.size > 0) advance(Math.min((performance.now() - lastMs) / 1000, FLY_STEP_SECONDS.longest));
    });
  };
  addEventListener('keydown', (event) => {
    isFast = event.shiftKey;
    if (!(event.code in FLY_KEYS) || isTaken(event) || event.repeat) return;
    held.add(event.code);
    cancelAnimationFrame(frame);
    advance(FLY_STEP_SECONDS.tap);
  });
  addEventListener('keyup', (event) => {
    isFast = event.shiftKey;
    // On macOS, no other key is reported as released while Command is down.
    if (event.key === 'Meta') held.clear();
    held.delete(event.code);
  });
  addEventListener('blur', () => held.clear());
}
