import { checkOwnOrigin } from '../sources.ts';
import type { Viewer } from '../viewer.ts';
import { dialogPart, download, element, part } from './dom.ts';

/** The short benchmark: the dialog that starts it, shows its table and saves its report. */
export function createBenchmarkDialog(viewer: Viewer): void {
  const dialog = dialogPart('benchmark');
  part('benchmark-open').addEventListener('click', () => dialog.showModal());
  part('benchmark-run').addEventListener('click', () =>
    viewer.runJob('Starting the benchmark', async ({ gpu, wishes: { options }, main }, task) => {
      const { quickTable, runQuickBenchmark } = await import('../../bench/quick.ts');
      checkOwnOrigin('model', options.model);
      const report = await runQuickBenchmark({
        ...task,
        device: gpu.device,
        model: options.model,
        seconds: Number(part<HTMLSelectElement>('benchmark-seconds').value),
        size: options.size === 'window' ? undefined : main.renderer.settings.size,
      });
      const { title, header, rows } = quickTable(report);
      const rowOf = (cells: readonly string[], tag: 'th' | 'td'): HTMLElement =>
        element('tr', {}, ...cells.map((cell) => element(tag, {}, cell)));
      const lines = [rowOf(header, 'th'), ...rows.map((cells) => rowOf(cells, 'td'))];
      part('benchmark-table').replaceChildren(element('caption', {}, title), ...lines);
      const file = new Blob([`${JSON.stringify(report, null, 2)}\n`], { type: 'application/json' });
      const onclick = (): void => download('steadylight-benchmark.json', file);
      Object.assign(part('benchmark-save'), { hidden: false, onclick });
      dialog.showModal();
    }),
  );
}
