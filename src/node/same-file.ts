import { statSync } from 'node:fs';
import { SteadylightError } from '../error.ts';
import { fileError } from './file-error.ts';

/** Throws if an input is missing, or if an output is one of them by any name: a link, or another spelling. */
export function checkInputsSpared(what: string, outputs: Iterable<string>, inputs: Iterable<string>): void {
  const inputOf = new Map<string | undefined, string>();
  for (const input of inputs) inputOf.set(identityOf('read', input), input);
  for (const output of outputs) {
    const input = inputOf.get(identityOf('write', output));
    if (input === undefined) continue;
    const alias = input === output ? '' : `, which is the same file as ${output}`;
    throw new SteadylightError('bad-option', `${what} would overwrite ${input}${alias}. Give it another name.`);
  }
}

function identityOf(action: 'read' | 'write', path: string): string | undefined {
  try {
    const stats = statSync(path, { bigint: true, throwIfNoEntry: action === 'read' });
    return stats && `${stats.dev}:${stats.ino}`;
  } catch (error) {
    throw fileError(action, path, error);
  }
}
