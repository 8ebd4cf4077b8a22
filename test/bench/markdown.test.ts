import { expect, test } from 'vitest';
import { fillTables, markdownTable } from '../../src/bench/markdown.ts';

const table = { title: 'Scores.', header: ['Row', 'psnr'], rows: [['a', '$&1']] };
const tablesOf = (result) => (result === 'known' ? { main: table } : undefined);
const marked = (name, body = 'stale\n') => `<!-- table:${name} -->\n${body}<!-- /table -->\n`;

test('cells stay text and stay in their column', () => {
  const lines = markdownTable({ ...table, rows: [['<i>|\n*', '1']] }).split('\n');
  expect(lines.at(-1)).toBe('| \\<i\\>\\| \\* | 1    |');
});

test('only what lies between markers is rewritten, and a second pass changes nothing', () => {
  const filled = fillTables(`${marked('known/main')}between\n${marked('absent/main', '')}`, tablesOf);
  const expected = [
    marked('known/main', `\n${markdownTable(table)}\n\n`),
    marked('absent/main', '\nNot measured yet.\n\n'),
  ];
  expect(filled).toBe(expected.join('between\n'));
  expect(fillTables(filled, tablesOf)).toBe(filled);
});

test('a misspelt table is refused', () => {
  expect(() => fillTables(marked('known/mian'), tablesOf)).toThrow('no table "mian". Use one of main');
});
