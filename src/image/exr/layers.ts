import { type ExrPart, textAttribute } from './header.ts';

/** The channels of one part whose names agree up to the last dot. */
export interface ExrLayer {
  /** Plain R, G and B have their part's name, or none. */
  readonly name: string;
  readonly part: ExrPart;
  /** Full names, by their endings in lower case. */
  readonly channels: ReadonlyMap<string, string>;
}

/** The endings by which renderers name a picture's three colours. */
export const RGB_ENDINGS = [
  ['r', 'g', 'b'],
  ['red', 'green', 'blue'],
];
/** As `simplified` spells them, the likeliest first. */
export const COLOR_LAYER_NAMES = ['combined', '', 'rgba', 'rgb', 'beauty', 'color', 'image'];
const MOST_NAMES_LISTED = 40;

export function layersOf(parts: readonly ExrPart[]): ExrLayer[] {
  return parts.flatMap((part) => {
    const layers = new Map<string, Map<string, string>>();
    const partName = part.index === undefined ? '' : (textAttribute(part.attributes, 'name') ?? '');
    for (const { name } of part.channels) {
      const dot = name.lastIndexOf('.');
      const layer = dot < 0 ? partName : name.slice(0, dot);
      layers.set(layer, (layers.get(layer) ?? new Map()).set(name.slice(dot + 1).toLowerCase(), name));
    }
    return [...layers].map(([name, channels]) => ({ name, part, channels }));
  });
}

/** The layer's channels for the first list of endings that it has whole. */
export function channelsOf({ channels }: ExrLayer, choices: readonly (readonly string[])[]): string[] | undefined {
  const endings = choices.find((choice) => choice.every((ending) => channels.has(ending)));
  return endings?.map((ending) => channels.get(ending) as string);
}

/** The parts of a name between its dots, without case, spaces, hyphens or underscores. */
export function simplified(name: string): string[] {
  return name.toLowerCase().replace(/[ _-]/g, '').split('.');
}

/** The layers that are most likely the picture itself. There are several for several view layers or eyes. */
export function pictureLayers(layers: readonly ExrLayer[]): ExrLayer[] {
  const colored = layers.filter((layer) => channelsOf(layer, RGB_ENDINGS));
  const plain = colored.filter(({ channels, part }) => !part.index && channels.get('r') === 'R');
  const named = COLOR_LAYER_NAMES.map((known) => colored.filter(({ name }) => simplified(name).includes(known)));
  return [plain, ...named].find((found) => found.length > 0) ?? (colored.length === 1 ? colored : []);
}

/** For messages: `ViewLayer.Normal (X, Y, Z)`. */
export function describeLayers(layers: readonly ExrLayer[]): string {
  const described = layers.slice(0, MOST_NAMES_LISTED).map(({ name, channels }) => {
    const endings = [...channels.values()].map((channel) => channel.slice(channel.lastIndexOf('.') + 1)).join(', ');
    return name ? `${name} (${endings})` : endings;
  });
  return [...described, ...(layers.length > MOST_NAMES_LISTED ? ['more'] : [])].join('; ');
}
