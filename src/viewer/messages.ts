import { messageOf } from '../error.ts';
import { part } from './dom.ts';

/** What the page is doing. It is the `data-state` of the body, where a host or a test can read it. */
type PageState = 'loading' | 'rendering' | 'converged' | 'failed';

export function hasFailed(): boolean {
  return document.body.dataset.state === 'failed';
}

export function setPageState(state: PageState): void {
  if (!hasFailed() && document.body.dataset.state !== state) document.body.dataset.state = state;
}

/** Says something while the scene goes on. No lines hides it. */
export function showNotice(...lines: readonly string[]): void {
  part('notice-text').textContent = lines.join('\n');
  part('notice').hidden = lines.length === 0;
}

/** Shows a step of loading, and how far it is if that is known. No step hides it. */
export function showProgress(step?: string, fraction = 0): void {
  const bar = part<HTMLProgressElement>('progress');
  part('loading').hidden = step === undefined;
  part('loading-step').textContent = step ?? '';
  if (fraction > 0) bar.value = fraction;
  else bar.removeAttribute('value');
}

/** Covers the page with why it cannot go on. Only the first cause is shown, as later ones follow from it. */
export function showFailure(error: unknown): void {
  if (hasFailed()) return;
  setPageState('failed');
  part('failure-text').textContent = messageOf(error);
  part('failure').hidden = false;
}
