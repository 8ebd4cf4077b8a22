/** An object, material, geometry or texture. */
export interface Subject {
  readonly name: string;
  readonly type: unknown;
}

/** Tells the user of something that cannot be shown as three would show it. */
export type Warn = (subject: Subject, problem: string) => void;

/** Each kind of problem is reported once, with the first thing that had it. */
export function warnOnce(report: (message: string) => void): Warn {
  const reported = new Set<string>();
  return ({ name, type }, problem) => {
    if (reported.has(problem)) return;
    reported.add(problem);
    // A texture's `type` is that of its texels.
    report(`${typeof type === 'string' ? type : 'Texture'}${name && ` "${name}"`}: ${problem}`);
  };
}
