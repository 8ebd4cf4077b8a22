import { readFile } from 'node:fs/promises';
import { messageOf, SteadylightError } from '../../error.ts';
import { fileError } from '../../node/file-error.ts';

/** `what` and `remedy` are for messages. */
export async function readJsonFile(what: string, path: string, remedy: string): Promise<unknown> {
  const bytes = await readFile(path).catch((cause: unknown) => {
    throw fileError(`read ${what}`, path, cause);
  });
  try {
    // The decoder drops a byte order mark.
    return JSON.parse(new TextDecoder().decode(bytes));
  } catch (cause) {
    const problem = messageOf(cause).replace(/\s+/g, ' ');
    throw new SteadylightError('bad-option', `${path} is not JSON (${problem}). ${remedy}`, { cause });
  }
}
