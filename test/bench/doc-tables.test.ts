import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { fillTables } from '../../src/bench/markdown.ts';
import { qualityTables } from '../../src/bench/quality/tables.ts';
import { speedTables } from '../../src/bench/speed/tables.ts';
import { packagePath } from '../../src/node/package-path.ts';

const read = (page) => readFileSync(packagePath(page), 'utf8');
const pages = ['README.md', ...readdirSync(packagePath('docs')).map((name) => `docs/${name}`)].filter(
  (page) => page.endsWith('.md') && existsSync(packagePath(page)) && /^<!-- table:/m.test(read(page)),
);

function tablesOf(result) {
  const path = `benchmarks/results/${result}.json`;
  if (!existsSync(packagePath(path))) return undefined;
  return (result.startsWith('speed') ? speedTables : qualityTables)(JSON.parse(read(path)));
}

// "npm run tables" runs this with --update, which rewrites the pages.
test.each(pages)('the tables of %s match the committed results', async (page) => {
  await expect(fillTables(read(page), tablesOf)).toMatchFileSnapshot(packagePath(page), 'run "npm run tables"');
});
