import { SteadylightError } from '../../error.ts';
import { checkReadable } from '../../image/exr/chunks.ts';
import type { ExrPart } from '../../image/exr/header.ts';
import { channelsOf, describeLayers, type ExrLayer, RGB_ENDINGS } from '../../image/exr/layers.ts';
import { formatSize, sameSize } from '../../image/image.ts';
import { framePath } from '../sequence.ts';
import { type FrameFiles, type InputFile, sourceOf } from './input-file.ts';
import {
  ENDINGS,
  GUIDES,
  type Guide,
  guideAnywhere,
  knownGuide,
  otherLobes,
  picturesToDenoise,
  type Role,
  siblingOf,
} from './pass-names.ts';

/** Each is a layer, channels with commas between them, a file, `file:layer`, or for a guide `none`. */
export type PassChoices = Readonly<Partial<Record<Role, string>>>;

/** Channels of one part of a file. It is plain data, so it can be sent to a worker. */
export interface Pass {
  readonly file: InputFile;
  readonly layer: ExrLayer;
  readonly channels: readonly string[];
  /** For the user, and the same in every frame. */
  readonly label: string;
}

export interface Passes extends Readonly<Partial<Record<Guide, Pass>>> {
  /** The noisy picture. */
  readonly color: Pass;
  /** Where the result goes: the same, unless Blender has put a denoised picture there and the noisy one beside it. */
  readonly target: Pass;
  readonly alpha: string | undefined;
  /** Added to the albedo. */
  readonly lobes: readonly Pass[];
}

const FILE_CHOICE = /^(.+?\.(?:exr|pfm|hdr))(?::(.+))?$/is;

/** Finds one frame's passes, and checks that they can be read. */
export function findPasses(files: FrameFiles, input: string, frame: number, choices: PassChoices): Passes {
  const { file, layers } = files.open(framePath(input, frame));
  const inInput = (layer: ExrLayer, role: Role): Pass => passOf(file, layer, channelsOf(layer, ENDINGS[role]) ?? []);
  const target = choices.color
    ? chosenPass('color', choices.color, file, layers)
    : inInput(picture(file, layers), 'color');
  const colored = layers.filter((layer) => channelsOf(layer, RGB_ENDINGS));
  const noisy = choices.color ? undefined : siblingOf(target.layer, 'noisyimage', colored);

  const findGuide = (guide: Guide): Pass | undefined => {
    const choice = choices[guide];
    if (choice === 'none') return undefined;
    if (choice === undefined) {
      const layer = knownGuide(guide, target.layer, layers);
      return layer ? inInput(layer, guide) : plainDepth(guide, target);
    }
    const [, pattern, selector] = FILE_CHOICE.exec(choice) ?? [];
    if (!pattern) return chosenPass(guide, choice, file, layers);
    const other = files.open(framePath(pattern, frame));
    return { ...chosenPass(guide, selector, other.file, other.layers), label: choice };
  };
  const [albedo, normal, depth, motion] = GUIDES.map(findGuide);
  const lobes = albedo && !choices.albedo ? otherLobes(albedo.layer, target.layer, layers) : [];
  const passes = {
    ...{ target, albedo, normal, depth, motion },
    color: noisy ? inInput(noisy, 'color') : target,
    alpha: channelsOf(target.layer, [['a'], ['alpha']])?.[0],
    lobes: lobes.map((layer) => inInput(layer, 'albedo')),
  };
  for (const pass of allPasses(passes)) checkPass(pass, target);
  return passes;
}

/** The patterns of the files that guides come from, beside the input. */
export function guideFiles(choices: PassChoices): string[] {
  return GUIDES.flatMap((guide) => FILE_CHOICE.exec(choices[guide] ?? '')?.[1] ?? []);
}

export function allPasses(passes: Passes): Pass[] {
  return [passes.target, passes.color, ...passes.lobes, ...GUIDES.flatMap((guide) => passes[guide] ?? [])];
}

export function passLabels(passes: Passes): Record<Role, string | null> {
  const [, normal, depth, motion] = GUIDES.map((guide) => passes[guide]?.label ?? null);
  const albedo = passes.albedo ? [passes.albedo, ...passes.lobes].map(({ label }) => label).join(' + ') : null;
  return { color: passes.color.label, albedo, normal, depth, motion };
}

export function partsOf(layers: readonly ExrLayer[]): ExrPart[] {
  return [...new Set(layers.map(({ part }) => part))];
}

function passOf(file: InputFile, layer: ExrLayer, channels: readonly string[]): Pass {
  return { file, layer, channels, label: layer.name || channels.join(',') };
}

function picture(file: InputFile, layers: readonly ExrLayer[]): ExrLayer {
  const pictures = picturesToDenoise(layers);
  if (pictures.length === 1) return pictures[0];
  const found = pictures.length > 1 ? 'has several pictures' : 'has no layer that is known as the picture';
  const listed = describeLayers(pictures.length > 1 ? pictures : layers);
  throw new SteadylightError('bad-image', `${file.name} ${found}: ${listed}. Choose one with --color.`);
}

/** The format's own name for depth is Z, beside R, G and B. */
function plainDepth(guide: Guide, { file, layer }: Pass): Pass | undefined {
  const channel = guide === 'depth' ? layer.channels.get('z') : undefined;
  return channel === undefined ? undefined : { file, layer, channels: [channel], label: channel };
}

function chosenPass(role: Role, selector: string | undefined, file: InputFile, layers: readonly ExrLayer[]): Pass {
  const count = ENDINGS[role][0].length;
  const layer = selector ? layers.find(({ name }) => name === selector) : guideAnywhere(role as Guide, layers);
  const only = layer?.channels.size === count ? [...layer.channels.values()] : undefined;
  const channels = layer && (channelsOf(layer, ENDINGS[role]) ?? (count === 1 ? only : undefined));
  if (layer && channels) return passOf(file, layer, channels);

  const names = selector?.split(',').map((name) => name.trim()) ?? [];
  const holds = ({ part }: ExrLayer): boolean => names.every((name) => part.channels.some((c) => c.name === name));
  const holder = layers.find((each) => holds(each) && [...each.channels.values()].includes(names[0]));
  if (holder && names.length === count) return { file, layer: holder, channels: names, label: names.join(',') };

  const found = selector ? `no layer or channels "${selector}" that can be` : 'no single layer that can be';
  const wanted = count === 1 ? 'one channel' : `${count} channels with commas between them`;
  const remedy = `Give --${role} a layer or ${wanted}, after FILE: for another file. It has ${describeLayers(layers)}`;
  throw new SteadylightError('bad-image', `${file.name} has ${found} the ${role}. ${remedy}.`);
}

function checkPass({ file, layer: { part } }: Pass, target: Pass): void {
  checkReadable(sourceOf(file), part);
  const { displayWindow } = target.layer.part;
  if (sameSize(part.displayWindow, displayWindow)) return;
  const [size, wanted] = [part.displayWindow, displayWindow].map(formatSize);
  const found = `${file.name} is ${size}, but ${target.file.name} is ${wanted}`;
  throw new SteadylightError('bad-image', `${found}. Render all passes at one size.`);
}
