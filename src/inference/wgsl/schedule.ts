import type { Size } from '../../image/image.ts';
import { type Band, planBand, type Step } from './bands.ts';
import { type Activation, type FusedGraph, planesOf } from './layers.ts';
import type { Allocation, Use } from './memory-plan.ts';

/** Steps that run in order, once for each band. Only the last leaves anything behind. */
export interface Phase {
  readonly steps: readonly Step[];
  readonly bands: readonly Band[];
  /** Of all that the steps read and write. */
  readonly allocations: ReadonlyMap<Activation, Allocation>;
}

export interface ScheduleLimits {
  readonly capacity: Size;
  /** Of one plane at one pixel. */
  readonly elementBytes: number;
  readonly bindingBytes: number;
}

/** Whole, even rows at every level. */
const BAND_MULTIPLE = 64;
/** A device that needs bands is likely short of memory too. These shares of a binding bound an image and a band. */
const WHOLE_SHARE = 1 / 2;
const BAND_SHARE = 1 / 4;

/**
 * Orders a graph's work. If every image fits a binding, each step is a phase of one band. Otherwise the large images
 * never exist whole: a step that reads one has it computed, band by band, from the nearest images that do.
 */
export function scheduleGraph(graph: FusedGraph, { capacity, elementBytes, bindingBytes }: ScheduleLimits): Phase[] {
  const steps = stepsOf(graph);
  const rowBytes = (image: Activation): number => (capacity.width >> image.level) * planesOf(image) * elementBytes;
  const images = [...new Set(steps.flatMap(({ writes }) => writes))];
  const whole = new Map(images.map((image) => [image, { bytes: rowBytes(image) * (capacity.height >> image.level) }]));
  const exceeds = (image: Activation, bytes: number): boolean => (whole.get(image) as Allocation).bytes > bytes;
  const isLarge = (image: Activation): boolean =>
    exceeds(image, WHOLE_SHARE * bindingBytes) || Object.values(graph.outputs).includes(image);
  // An image of one plane stays whole, since the budget reads the logits several times over.
  const needsBands = images.some((image) => exceeds(image, bindingBytes));
  const large = new Set(needsBands ? images.filter((image) => planesOf(image) > 1 && isLarge(image)) : []);

  return steps.flatMap((last, index) => {
    if (last.writes.length > 0 && last.writes.every((image) => large.has(image))) return [];
    const own = withWriters(steps.slice(0, index + 1), large);
    const touched = [...new Set(own.flatMap(({ reads, writes }) => [...reads, ...writes]))];
    const partial = new Set(touched.filter((image) => large.has(image)));
    const widest = Math.max(1, ...[...partial].map((image) => rowBytes(image) / 2 ** image.level));
    const bands = splitRows(capacity.height, partial.size > 0 ? (BAND_SHARE * bindingBytes) / widest : Infinity).map(
      (rows) => planBand(own, partial, rows, capacity.height),
    );
    const allocationOf = (image: Activation): Allocation => {
      const counts = bands.flatMap(({ stored }) => stored.get(image) ?? []).map(({ first, end }) => end - first);
      return partial.has(image) ? { bytes: rowBytes(image) * Math.max(...counts) } : (whole.get(image) as Allocation);
    };
    return [{ steps: own, bands, allocations: new Map(touched.map((image) => [image, allocationOf(image)])) }];
  });
}

/** What a phase binds, in order. Whole images must outlast all of its bands. */
export function usesOf({ steps, bands, allocations }: Phase): Use[] {
  const of = (images: readonly Activation[]): Allocation[] => images.flatMap((image) => allocations.get(image) ?? []);
  const kept = { reads: of([...allocations.keys()].filter((image) => !bands[0].stored.has(image))), writes: [] };
  return [kept, ...steps.map(({ reads, writes }) => ({ reads: of(reads), writes: of(writes) })), kept];
}

function stepsOf({ input, layers, outputs }: FusedGraph): Step[] {
  const computed = layers.map((layer) => ({
    layer,
    reads: [...layer.source.flat(), ...(layer.addend ? [layer.addend] : [])].map((view) => view.activation),
    writes: layer.pooled ? [layer.output, layer.pooled] : [layer.output],
  }));
  return [{ reads: [], writes: [input] }, ...computed, { reads: Object.values(outputs), writes: [] }];
}

/** The last step, after those that write the large images that it depends on. */
function withWriters(steps: readonly Step[], large: ReadonlySet<Activation>): Step[] {
  const needed = new Set<Activation>();
  const chosen = steps.toReversed().filter(({ reads, writes }, distance) => {
    if (distance > 0 && !writes.some((image) => needed.has(image))) return false;
    for (const image of reads) if (large.has(image)) needed.add(image);
    return true;
  });
  return chosen.reverse();
}

function splitRows(height: number, mostRows: number): Band['rows'][] {
  const length = Math.min(height, BAND_MULTIPLE * Math.max(1, Math.floor(mostRows / BAND_MULTIPLE)));
  return Array.from({ length: Math.ceil(height / length) }, (_, i) => ({
    first: i * length,
    end: Math.min(height, (i + 1) * length),
  }));
}
