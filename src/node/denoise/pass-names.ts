// What Blender, Mitsuba and others call their passes, and which layer of a file is therefore which.
import {
  COLOR_LAYER_NAMES,
  channelsOf,
  type ExrLayer,
  pictureLayers,
  RGB_ENDINGS,
  simplified,
} from '../../image/exr/layers.ts';

export const GUIDES = ['albedo', 'normal', 'depth', 'motion'] as const;
export type Guide = (typeof GUIDES)[number];
export type Role = Guide | 'color';

const XYZ = ['x', 'y', 'z'];
/** The endings of a pass's channels. Mitsuba calls a single one T, and Blender's file outputs V. */
export const ENDINGS: Readonly<Record<Role, readonly (readonly string[])[]>> = {
  color: RGB_ENDINGS,
  albedo: [...RGB_ENDINGS, XYZ],
  normal: [XYZ, ...RGB_ENDINGS],
  depth: [['t'], ['v'], ['r'], ['red'], ['x'], ['z'], ['y']],
  motion: [['x', 'y'], ['u', 'v'], ...RGB_ENDINGS.map((endings) => endings.slice(0, 2))],
};

/** As `simplified` spells them, the best first. Of motion only Blender's is known, as others' units and signs vary. */
const NAMES: Readonly<Record<Guide, readonly string[]>> = {
  albedo: ['denoisingalbedo', 'albedo', 'diffusecolor', 'diffcol', 'diffusealbedo', 'basecolor'],
  normal: ['denoisingnormal', 'normal', 'normals', 'shnormal', 'nn', 'n', 'geonormal'],
  depth: ['depth', 'z', 'dd.y', 'denoisingdepth'],
  motion: ['vector'],
};
/** These albedos of Blender's are dark on metal and glass, and the rest of the surface is in other passes. */
const PARTIAL_ALBEDOS = [
  { names: ['diffusecolor', 'diffcol'], rest: ['glossycolor', 'glosscol', 'transmissioncolor', 'transcol'] },
  { names: ['denoisingalbedo'], rest: ['denoisingspecularalbedo'] },
];

export function isNamed({ name }: ExrLayer, ...names: string[]): boolean {
  return simplified(name).some((word) => names.includes(word));
}

/** The layer of a pass in the picture's view layer and eye, or else outside all of them. */
export function siblingOf(picture: ExrLayer, pass: string, layers: readonly ExrLayer[]): ExrLayer | undefined {
  const words = simplified(picture.name);
  const at = words.findLastIndex((word) => COLOR_LAYER_NAMES.includes(word));
  const wanted = [words.with(at, pass).join('.'), pass];
  return wanted.flatMap((name) => layers.filter((layer) => simplified(layer.name).join('.') === name))[0];
}

export function knownGuide(guide: Guide, picture: ExrLayer, layers: readonly ExrLayer[]): ExrLayer | undefined {
  const fitting = layers.filter((layer) => channelsOf(layer, ENDINGS[guide]));
  return NAMES[guide].map((name) => siblingOf(picture, name, fitting)).find((layer) => layer);
}

/** In a file of its own, a guide may be in any view layer. */
export function guideAnywhere(guide: Guide, layers: readonly ExrLayer[]): ExrLayer | undefined {
  const fitting = layers.filter((layer) => channelsOf(layer, ENDINGS[guide]));
  const named = NAMES[guide].map((name) => fitting.filter((layer) => isNamed(layer, name)));
  const found = named.find((some) => some.length > 0) ?? fitting;
  return found.length === 1 ? found[0] : undefined;
}

export function otherLobes(albedo: ExrLayer, picture: ExrLayer, layers: readonly ExrLayer[]): ExrLayer[] {
  const rest = PARTIAL_ALBEDOS.find(({ names }) => isNamed(albedo, ...names))?.rest ?? [];
  const colored = layers.filter((layer) => channelsOf(layer, RGB_ENDINGS));
  return rest.flatMap((name) => siblingOf(picture, name, colored) ?? []);
}

/** Blender saves its compositor's result beside the view layers, and that has no guides. */
export function picturesToDenoise(layers: readonly ExrLayer[]): ExrLayer[] {
  const pictures = pictureLayers(layers);
  const rendered = pictures.filter((layer) => !isNamed(layer, 'composite'));
  return rendered.length > 0 ? rendered : pictures;
}
