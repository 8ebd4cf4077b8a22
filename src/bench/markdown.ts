import { SteadylightError } from '../error.ts';

/** A table of plain text, which each format escapes in its own way. */
export interface Table {
  readonly title: string;
  readonly header: readonly string[];
  readonly rows: readonly (readonly string[])[];
}

/** Tables by the names that the docs' markers use. */
export type Tables = Readonly<Record<string, Table>>;

const MARKED_TABLE = /^(<!-- table:([\w-]+)\/([\w-]+) -->)$[\s\S]*?^(<!-- \/table -->)$/gm;

/** A dash stands for a missing value. */
export function fixed(value: number | null | undefined, digits: number): string {
  return value?.toFixed(digits) ?? '-';
}

/** Keeps names from files as text, on one line. */
export function escapeMarkdown(text: string): string {
  return text.replace(/\p{Cc}/gu, ' ').replace(/[\\`*_[\]<>|&~]/g, '\\$&');
}

/** The title as a sentence, then the table, padded so that it also reads well in a terminal. */
export function markdownTable({ title, header, rows }: Table): string {
  const cells = [header, ...rows].map((row) => row.map(escapeMarkdown));
  const widths = header.map((_, column) => Math.max(3, ...cells.map((row) => row[column].length)));
  const line = (row: readonly string[]): string => `| ${row.map((cell, i) => cell.padEnd(widths[i])).join(' | ')} |`;
  const rule = widths.map((width) => '-'.repeat(width));
  return `${escapeMarkdown(title)}\n\n${[cells[0], rule, ...cells.slice(1)].map(line).join('\n')}`;
}

/**
 * Rewrites what lies between `<!-- table:RESULT/NAME -->` and `<!-- /table -->` in a page. `tablesOf` gives a result's
 * tables, or undefined if there is no such result.
 */
export function fillTables(page: string, tablesOf: (result: string) => Tables | undefined): string {
  return page.replace(MARKED_TABLE, (_, start: string, result: string, name: string, end: string) => {
    const tables = tablesOf(result);
    if (tables && !Object.hasOwn(tables, name)) {
      const remedy = `Use one of ${Object.keys(tables).join(', ')}.`;
      throw new SteadylightError('bad-option', `The result "${result}" has no table "${name}". ${remedy}`);
    }
    return `${start}\n\n${tables ? markdownTable(tables[name]) : 'Not measured yet.'}\n\n${end}`;
  });
}
