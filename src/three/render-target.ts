import type { Texture, WebGLRenderer } from 'three';
import type { Size } from '../image/image.ts';
import { THREE } from './constants.ts';
import type { Picture } from './texels.ts';

/** three's renderer, in whose context the application's render targets live. */
export type TargetReader = Pick<WebGLRenderer, 'getContext' | 'properties'>;

/** Whether it is a render target that this renderer has drawn. */
export function canReadTarget(texture: Texture, reader: TargetReader | undefined): reader is TargetReader {
  return texture.isRenderTargetTexture && reader !== undefined && handleOf(texture, reader) !== undefined;
}

/** A cube's face, or else all of the target, with the row of v = 0 first. */
export function readTarget(texture: Texture, reader: TargetReader, face?: number): Picture {
  const gl = reader.getContext() as WebGL2RenderingContext;
  const { width, height } = face === undefined ? (texture.image as Size) : (texture.image as Size[])[face];
  const isBytes = texture.type === THREE.UnsignedByteType;
  const data = isBytes ? new Uint8Array(4 * width * height) : new Float32Array(4 * width * height);
  const side = face === undefined ? gl.TEXTURE_2D : gl.TEXTURE_CUBE_MAP_POSITIVE_X + face;
  const [bound, framebuffer] = [gl.getParameter(gl.READ_FRAMEBUFFER_BINDING), gl.createFramebuffer()];
  gl.bindFramebuffer(gl.READ_FRAMEBUFFER, framebuffer);
  gl.framebufferTexture2D(gl.READ_FRAMEBUFFER, gl.COLOR_ATTACHMENT0, side, handleOf(texture, reader) ?? null, 0);
  gl.readPixels(0, 0, width, height, gl.RGBA, isBytes ? gl.UNSIGNED_BYTE : gl.FLOAT, data);
  gl.bindFramebuffer(gl.READ_FRAMEBUFFER, bound);
  gl.deleteFramebuffer(framebuffer);
  return { width, height, data };
}

/** `readRenderTargetPixels` needs the target, and a scene holds only its texture. */
function handleOf(texture: Texture, { properties }: TargetReader): WebGLTexture | undefined {
  return (properties.get(texture) as { __webglTexture?: WebGLTexture }).__webglTexture;
}
