import { realpath } from 'node:fs/promises';
import { delimiter, dirname, isAbsolute, relative, resolve, sep } from 'node:path';
import { SteadylightError } from '../error.ts';
import { relativePath } from '../scene/gltf/source.ts';

/** Holds folders as PATH does. The command line's `--allow-read` adds to it, which reaches its child processes too. */
export const ALLOW_READ_VARIABLE = 'STEADYLIGHT_ALLOW_READ';

/** Where exporters put textures, beside the model's own folder. */
const TEXTURE_FOLDER = /^(textures?|tex|maps|images)$/i;

/**
 * The path of a file that a scene refers to. With links followed, it must lie in the scene's folder, in a folder of
 * textures beside that, or in one that the user allows, so that a downloaded scene cannot show a private file.
 */
export async function sideFilePath(
  scenePath: string,
  uri: string,
  allowedFolders?: readonly string[],
): Promise<string> {
  const path = resolve(scenePath, '..', relativePath(uri));
  const given = allowedFolders ?? process.env[ALLOW_READ_VARIABLE]?.split(delimiter).filter(Boolean) ?? [];
  const [file, scene, folder, ...allowed] = await Promise.all(
    [path, scenePath, dirname(scenePath), ...given].map((each) => followLinks(resolve(each))),
  );
  const [beside, ...rest] = relative(dirname(folder), file).split(sep);
  const isTexture = TEXTURE_FOLDER.test(beside) && rest.length > 0;
  if (isTexture || [folder, dirname(scene), ...allowed].some((root) => isWithin(root, file))) return path;
  const remedy = `If you trust the scene, pass --allow-read "${dirname(file)}", or in code the option allowedFolders.`;
  throw new SteadylightError('file', `"${uri}" leads out of the scene's folder. ${remedy}`);
}

/** As far as the path exists, so that a missing file is judged by where it would be. */
async function followLinks(path: string): Promise<string> {
  const parent = dirname(path);
  return realpath(path).catch(async () =>
    parent === path ? path : resolve(await followLinks(parent), relative(parent, path)),
  );
}

function isWithin(folder: string, file: string): boolean {
  const way = relative(folder, file);
  return way.split(sep)[0] !== '..' && !isAbsolute(way);
}
