import { SteadylightError } from '../error.ts';

const MOST_NAMES_LISTED = 30;

/** The index of the item with this name or index. A name wins over an index given as text, as on a command line. */
export function chooseIndex(
  kind: string,
  items: readonly { readonly name: string }[],
  choice: number | string,
): number {
  const named = items.findIndex((item) => item.name === choice);
  if (named >= 0) return named;
  if (/^\d+$/.test(String(choice)) && Number(choice) < items.length) return Number(choice);
  const names = items.slice(0, MOST_NAMES_LISTED).map(({ name }, index) => (name ? `${index} "${name}"` : `${index}`));
  const more = items.length > names.length ? ` and ${items.length - names.length} more` : '';
  const remedy = items.length > 0 ? `Use one of ${names.join(', ')}${more}.` : 'The file has none.';
  throw new SteadylightError('bad-option', `There is no ${kind} ${JSON.stringify(choice)}. ${remedy}`);
}
