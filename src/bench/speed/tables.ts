import { DEVICE_TIERS } from '../../gpu/device.ts';
import { formatSize } from '../../image/image.ts';
import type { Spread } from '../../metrics/spread.ts';
import { MODEL_PRESETS } from '../../model/model.ts';
import type { Table, Tables } from '../markdown.ts';
import type { DeviceLimit, Figure, FrameRow, NetworkRow, SpeedReport, StageRow } from './report.ts';
import { stageMs, teraflopPerSecond } from './summary.ts';

type Columns<T> = Readonly<Record<string, (row: T) => string | number>>;

const MEBIBYTE = 2 ** 20;

/** Three significant digits, and never an exponent for the sizes that occur here. */
const figure = (value: number): string => (value >= 99.95 ? value.toFixed(0) : value.toPrecision(3));
const mebibytes = (bytes: number): string => figure(bytes / MEBIBYTE);
const percent = (share: number): string => (Number.isFinite(share) ? `${Math.round(100 * share)}%` : '-');

/** The median, and in brackets the least and the most. */
function spread(values: Spread | null, unit = 1): string {
  if (!values) return '-';
  const [median, min, max] = [values.median, values.min, values.max].map((value) => figure(value / unit));
  return values.count > 1 ? `${median} (${min}-${max})` : median;
}

function table<T>(title: string, rows: readonly T[], columns: Columns<T>): Table {
  const cells = (row: T): string[] => Object.values(columns).map((cell) => String(cell(row)));
  return {
    title: rows.length > 0 ? title : `${title} None in this run.`,
    header: Object.keys(columns),
    rows: rows.map(cells),
  };
}

/** All that a report holds, by the names that the docs' markers use. */
export function speedTables(report: SpeedReport): Tables {
  return {
    machine: machineTable(report),
    summary: table('Comparisons, from medians. The aims are for an H100.', report.summary, {
      Figure: ({ name }) => name,
      Measured: ({ value, unit }) =>
        unit ? `${value === 0 ? 0 : figure(value)} ${unit}` : `${value.toFixed(value < 1.1 ? 3 : 2)}x`,
      Aim: ({ least, most }) =>
        least !== undefined ? `at least ${least}` : most !== undefined ? `at most ${most}` : '-',
      Met: isMet,
    }),
    limits: table("The device's measured limits.", report.limits, {
      Kernel: ({ kind }) => (kind === 'copy' ? 'copy, TB/s read and written' : `${kind} multiply-adds, TFLOP/s`),
      Rate: ({ perSecond }) => spread(perSecond, 1e12),
    }),
    ...frameTables(report),
    ...networkTables(report),
    ...sceneTables(report),
    omissions: table('Not measured.', report.omissions, { What: ({ what }) => what, Why: ({ reason }) => reason }),
  };
}

function isMet({ value, least, most }: Figure): string {
  if (least === undefined && most === undefined) return '-';
  return value >= (least ?? -Infinity) && value <= (most ?? Infinity) ? 'yes' : 'no';
}

function machineTable({ adapter, software, tier, cpu, date, pacing, versions }: SpeedReport): Table {
  const facts = {
    Adapter: software ? `${adapter} (software)` : adapter,
    'Default tier': tier,
    Processor: cpu,
    Date: date,
    'Timings begun at a lowered clock': `${pacing.slowStarts} of ${pacing.timings}`,
    ...versions,
  };
  return table('The machine and the software.', Object.entries(facts), {
    What: ([name]) => name,
    Value: ([, value]) => value ?? 'not installed',
  });
}

/** How near a stage or layer comes to each limit. */
function limitColumns<T extends StageRow & { tier: DeviceLimit['kind'] }>(limits: readonly DeviceLimit[]): Columns<T> {
  const share = (amount: number | null, { gpuMs }: T, kind: DeviceLimit['kind']): string => {
    const limit = limits.find((each) => each.kind === kind);
    return amount === null || !limit ? '-' : percent((1000 * amount) / gpuMs.median / limit.perSecond.median);
  };
  return {
    'GPU ms': ({ gpuMs }) => spread(gpuMs),
    'MiB bound': ({ boundBytes }) => mebibytes(boundBytes),
    'Of bandwidth': (row) => share(row.boundBytes, row, 'copy'),
    'TFLOP/s': ({ flop, gpuMs }) => (flop === null ? '-' : figure(teraflopPerSecond(flop, gpuMs.median))),
    'Of arithmetic': (row) => share(row.flop, row, row.tier),
  };
}

function frameTables({ frames, limits }: SpeedReport): Tables {
  const of = (section: FrameRow['section']): FrameRow[] => frames.filter((row) => row.section === section);
  const method = (row: FrameRow): string => (row.method === 'neural' ? `${row.model}, ${row.sampling}` : row.method);
  const stage = (row: FrameRow, prefix: string): string => (row.gpuMs ? figure(stageMs(row, prefix)) : '-');
  const costs: Columns<FrameRow> = {
    'Frame ms': ({ wallMs }) => spread(wallMs),
    'Guides ms': (row) => stage(row, 'guides'),
    'Paths ms': (row) => stage(row, 'trace'),
    'All else ms': ({ untracedMs }) => spread(untracedMs),
    'CPU ms': ({ cpuMs }) => spread(cpuMs),
    Allocations: ({ allocations }) => allocations,
    'MiB beside the scene': ({ viewBytes }) => mebibytes(viewBytes),
  };
  const settings: Columns<FrameRow> = {
    Scene: ({ scene }) => scene,
    Size: ({ size }) => formatSize(size),
    Bounces: ({ bounces }) => bounces,
    Method: method,
    Tier: (row) => (row.method === 'neural' ? row.tier : '-'),
  };
  const section = (name: FrameRow['section'], what: string, more: Columns<FrameRow> = {}): Table =>
    sharedInTitle(what, of(name), settings, { ...costs, ...more });
  const stages = [...of('presets'), ...of('methods').filter((row) => row.method !== 'neural')].flatMap((row) =>
    // Where the networks' arithmetic is all that differs, the tracing is shown once.
    row.stages
      .filter(({ name }) => row === of('presets')[0] || !/^(guides|trace)/.test(name))
      .map((each) => ({ ...row, ...each })),
  );
  const megapixels = ({ size }: FrameRow): number => (size.width * size.height) / 1e6;
  return {
    frames: section('frames', 'Whole frames', { 'Scene MiB': ({ sceneBytes }) => mebibytes(sceneBytes) }),
    presets: section('presets', 'Models and tiers'),
    methods: section('methods', 'Methods', {
      'Filter ms': (row) => (row.method === 'neural' ? '-' : stage(row, row.method)),
    }),
    sizes: section('sizes', 'Sizes', {
      'ms a megapixel': (row) => figure(row.wallMs.median / megapixels(row)),
      'MiB a megapixel': (row) => mebibytes(row.viewBytes / megapixels(row)),
    }),
    minimal: section('minimal', 'A device with default limits and no optional feature'),
    stages: sharedInTitle<(typeof stages)[number]>('Stages', stages, settings, {
      Stage: ({ name }) => name,
      ...limitColumns(limits),
    }),
  };
}

/** A setting that is the same in every row goes in the title, and the others get columns. */
function sharedInTitle<T>(title: string, rows: readonly T[], settings: Columns<T>, results: Columns<T>): Table {
  const isShared = ([, cell]: [string, Columns<T>[string]]): boolean => new Set(rows.map(cell)).size === 1;
  const entries = Object.entries(settings);
  const shared = entries.filter(isShared).map(([name, cell]) => ` ${name}: ${cell(rows[0])}.`);
  const varying = Object.fromEntries(entries.filter((entry) => !isShared(entry)));
  return table(`${title}.${shared.join('')}`, rows, { ...varying, ...results });
}

function networkTables({ networks, limits }: SpeedReport): Tables {
  const settings: Columns<NetworkRow> = {
    Size: ({ size }) => formatSize(size),
    Model: ({ model }) => model,
    Network: ({ engine, network }) => (engine === 'oidn-web' ? `its own ${network}` : network),
    Engine: ({ engine }) => engine,
    Tier: ({ tier }) => tier,
  };
  const layers = networks.flatMap((row) => row.layers.map((layer) => ({ ...row, ...layer })));
  const layerTable = (model: string, tier: string): [string, Table] => [
    `layers-${model}-${tier}`,
    sharedInTitle<(typeof layers)[number]>(
      'Layers',
      layers.filter((row) => row.model === model && row.tier === tier),
      settings as never,
      { Layer: ({ name }) => name, ...limitColumns(limits) },
    ),
  ];
  return {
    networks: sharedInTitle('Networks alone', networks, settings, {
      GFLOP: ({ flop }) => figure(flop / 1e9),
      ms: ({ wallMs }) => spread(wallMs),
      'TFLOP/s': ({ flop, wallMs }) => figure(teraflopPerSecond(flop, wallMs.median)),
      'CPU ms': ({ cpuMs }) => figure(cpuMs.median),
    }),
    ...Object.fromEntries(MODEL_PRESETS.flatMap((model) => DEVICE_TIERS.map((tier) => layerTable(model, tier)))),
  };
}

function sceneTables({ tracers, poses, loading, startup }: SpeedReport): Tables {
  return {
    tracers: sharedInTitle(
      'Tracers',
      tracers,
      {
        Size: ({ size }) => formatSize(size),
        Bounces: ({ bounces }) => bounces,
        Scene: ({ scene }) => scene,
        Tracer: ({ tracer, variant }) => `${tracer}: ${variant}`,
      },
      {
        'Million paths a second': ({ pathsPerSecond }) => spread(pathsPerSecond, 1e6),
        'CPU busy': ({ cpuShare }) => percent(cpuShare),
        'Mean luminance': ({ meanLuminance }) => figure(meanLuminance),
      },
    ),
    poses: table('Posing and refitting an animated scene, for each frame.', poses, {
      Scene: ({ scene }) => scene,
      Triangles: ({ triangles }) => triangles,
      ms: ({ wallMs }) => spread(wallMs),
      'CPU ms': ({ cpuMs }) => spread(cpuMs),
    }),
    loading: table('Loading a scene, with its shaders already compiled.', loading, {
      Scene: ({ scene }) => scene,
      Triangles: ({ triangles }) => triangles,
      'Read s': ({ readMs }) => spread(readMs, 1000),
      'Build s': ({ buildMs }) => spread(buildMs, 1000),
      'Total s': ({ totalMs }) => spread(totalMs, 1000),
      'Peak host MiB': ({ peakHostBytes }) => mebibytes(peakHostBytes),
    }),
    startup: table('From the start of a process.', startup, {
      Scene: ({ scene }) => scene,
      "Driver's shader cache": ({ shaderCache }) => shaderCache,
      'Loaded s': ({ loadMs }) => spread(loadMs, 1000),
      'First image s': ({ firstImageMs }) => spread(firstImageMs, 1000),
      'Whole command s': ({ commandMs }) => spread(commandMs, 1000),
    }),
  };
}
