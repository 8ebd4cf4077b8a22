import type { Size } from '../image/image.ts';

const COVER_SHADER = `#version 300 es
void main() { gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1); }`;
const COPY_SHADER = `#version 300 es
uniform highp sampler2D blocks;
out highp vec4 texel;
void main() { texel = texelFetch(blocks, ivec2(gl_FragCoord.xy), 0); }`;

let copier: WebGL2RenderingContext | undefined;

/**
 * Has WebGL decode a block-compressed image to RGBA. three's loaders chose a format that this GPU knows, and three's
 * number for it is WebGL's. That is the one without sRGB decoding, so the stored values come back.
 */
export function decompress(
  blocks: ArrayBufferView,
  format: number,
  { width, height }: Size,
  isFloat: boolean,
): Uint8Array | Float32Array {
  copier ??= createCopier();
  const gl = copier;
  const [source, target] = [gl.createTexture(), gl.createRenderbuffer()];
  gl.bindTexture(gl.TEXTURE_2D, source);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.NEAREST);
  gl.compressedTexImage2D(gl.TEXTURE_2D, 0, format, width, height, 0, blocks);
  gl.bindRenderbuffer(gl.RENDERBUFFER, target);
  gl.renderbufferStorage(gl.RENDERBUFFER, isFloat ? gl.RGBA32F : gl.RGBA8, width, height);
  gl.framebufferRenderbuffer(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.RENDERBUFFER, target);
  gl.viewport(0, 0, width, height);
  gl.drawArrays(gl.TRIANGLES, 0, 3);
  const texels = isFloat ? new Float32Array(4 * width * height) : new Uint8Array(4 * width * height);
  gl.readPixels(0, 0, width, height, gl.RGBA, isFloat ? gl.FLOAT : gl.UNSIGNED_BYTE, texels);
  gl.deleteTexture(source);
  gl.deleteRenderbuffer(target);
  const error = gl.getError();
  if (error === gl.NO_ERROR && !gl.isContextLost()) return texels;
  // A context keeps its other errors, which would fail the next image.
  copier = undefined;
  throw new Error(`WebGL error ${error} on the compressed format ${format}`);
}

function createCopier(): WebGL2RenderingContext {
  const gl = new OffscreenCanvas(1, 1).getContext('webgl2');
  if (!gl) throw new Error('this browser has WebGL 2 switched off');
  for (const name of gl.getSupportedExtensions() ?? []) {
    if (/compress|color_buffer_float/.test(name)) gl.getExtension(name);
  }
  const program = gl.createProgram();
  for (const [stage, code] of [
    [gl.VERTEX_SHADER, COVER_SHADER],
    [gl.FRAGMENT_SHADER, COPY_SHADER],
  ] as const) {
    const shader = gl.createShader(stage) as WebGLShader;
    gl.shaderSource(shader, code);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  gl.useProgram(program);
  gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
  return gl;
}
