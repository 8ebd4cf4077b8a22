/** An element of index.html. */
export function part<T extends HTMLElement = HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

/** A new element. Strings among the children become text, never markup. */
export function element<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  properties: Partial<HTMLElementTagNameMap[K]> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[K] {
  const created = Object.assign(document.createElement(tag), properties);
  created.append(...children);
  return created;
}

/** Runs `action` once calls have paused for `delayMs`. */
export function debounced(delayMs: number, action: () => void): () => void {
  let timer = 0;
  return () => {
    clearTimeout(timer);
    timer = window.setTimeout(action, delayMs);
  };
}

/** Hands a file to the browser's downloads. */
export function download(name: string, content: Blob): void {
  const href = URL.createObjectURL(content);
  element('a', { href, download: name }).click();
  // Some browsers read the address only once the user has confirmed.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Makes a dialog close on a click beside it, as well as on Escape and its own button. */
export function dialogPart(id: string): HTMLDialogElement {
  const dialog = part<HTMLDialogElement>(id);
  dialog.addEventListener('click', ({ target }) => target === dialog && dialog.close());
  return dialog;
}
