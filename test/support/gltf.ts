// Tiny glTF files, built in code. Typical use:
//   const file = new GltfBuilder();
//   file.addMesh({ material: file.material().setBaseColorFactor([1, 0, 0, 1]) }).setTranslation([0, 0, -1]);
//   const scene = await file.load();
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { Document, Logger, NodeIO, VertexLayout } from '@gltf-transform/core';
import { ALL_EXTENSIONS } from '@gltf-transform/extensions';
import draco from 'draco3dgltf';
import { MeshoptEncoder } from 'meshoptimizer/encoder';
import sharp from 'sharp';
import { loadSceneFile } from '../../src/node/scene-file.ts';

/** From -1 to 1 in x and y, facing +z, with the texture upright. */
export const QUAD = {
  attributes: {
    POSITION: [-1, -1, 0, 1, -1, 0, 1, 1, 0, -1, 1, 0],
    NORMAL: [0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1],
    TEXCOORD_0: [0, 1, 1, 1, 1, 0, 0, 0],
  },
  indices: [0, 1, 2, 0, 2, 3],
};

const TYPES = { 1: 'SCALAR', 2: 'VEC2', 3: 'VEC3', 4: 'VEC4', 16: 'MAT4' };

export class GltfBuilder {
  document = new Document().setLogger(new Logger(Logger.Verbosity.ERROR));
  scene = this.document.createScene();

  /** A plain array becomes floats. Small integer arrays are marked as normalised unless told otherwise. */
  accessor(values, size, normalized = values.BYTES_PER_ELEMENT < 4) {
    const buffer = this.document.getRoot().listBuffers()[0] ?? this.document.createBuffer();
    const array = Array.isArray(values) ? new Float32Array(values) : values;
    return this.document.createAccessor('', buffer).setType(TYPES[size]).setArray(array).setNormalized(normalized);
  }

  /** The quad, unless told otherwise. Pass `indices: null` for none. */
  primitive({ attributes = QUAD.attributes, indices = QUAD.indices, mode = 4, material = null, targets = [] } = {}) {
    const vertexCount = attributes.POSITION.length / 3;
    const fill = (owner, values) => {
      for (const [semantic, array] of Object.entries(values)) {
        const normalized = semantic.startsWith('JOINTS') ? false : undefined;
        owner.setAttribute(semantic, this.accessor(array, array.length / vertexCount, normalized));
      }
      return owner;
    };
    const primitive = fill(this.document.createPrimitive(), attributes).setMode(mode).setMaterial(material);
    for (const target of targets) primitive.addTarget(fill(this.document.createPrimitiveTarget(), target));
    return indices ? primitive.setIndices(this.accessor(new Uint32Array(indices), 1)) : primitive;
  }

  addNode(name = '', parent = this.scene) {
    const node = this.document.createNode(name);
    parent.addChild(node);
    return node;
  }

  /** Takes the options of `primitive`, a `name` and a `parent`. Returns the node. */
  addMesh({ name, parent, ...options } = {}) {
    return this.addNode(name, parent).setMesh(this.document.createMesh().addPrimitive(this.primitive(options)));
  }

  addCamera(name = '', yFovRadians = 0.8) {
    return this.addNode().setCamera(this.document.createCamera(name).setYFov(yFovRadians).setZNear(0.01));
  }

  /** Adds a clip with one channel. */
  animate(node, path, times, values, { interpolation = 'LINEAR', name = '' } = {}) {
    const size = { rotation: 4, weights: 1 }[path] ?? 3;
    const sampler = this.document.createAnimationSampler().setInterpolation(interpolation);
    sampler.setInput(this.accessor(times, 1)).setOutput(this.accessor(values, size));
    const channel = this.document.createAnimationChannel().setTargetNode(node).setTargetPath(path).setSampler(sampler);
    return this.document.createAnimation(name).addSampler(sampler).addChannel(channel);
  }

  material(name = '') {
    return this.document.createMaterial(name);
  }

  /** `rgba` holds bytes, top row first. */
  async texture(rgba = [255, 255, 255, 255], width = rgba.length / 4, format = 'png') {
    const raw = { width, height: rgba.length / 4 / width, channels: 4 };
    const bytes = await sharp(Uint8Array.from(rgba), { raw }).toFormat(format, { lossless: true }).toBuffer();
    return this.encodedTexture(bytes, `image/${format}`);
  }

  encodedTexture(bytes, mimeType) {
    return this.document.createTexture().setImage(new Uint8Array(bytes)).setMimeType(mimeType);
  }

  extension(name) {
    return this.document.createExtension(ALL_EXTENSIONS.find((extension) => extension.EXTENSION_NAME === name));
  }

  async glb({ interleaved = false } = {}) {
    const layout = interleaved ? VertexLayout.INTERLEAVED : VertexLayout.SEPARATE;
    return (await this.#writer()).setVertexLayout(layout).writeBinary(this.document);
  }

  /** The JSON and its side files, to edit and pass to `loadFiles`. */
  async gltf() {
    return (await this.#writer()).writeJSON(this.document, { basename: 'model' });
  }

  async load(options) {
    return loadFiles({ 'model.glb': await this.glb() }, options);
  }

  /** Loads the file as .gltf after `edit(json, sideFiles)`, for what a writer would never produce. */
  async loadEdited(edit) {
    const { json, resources } = await this.gltf();
    edit(json, resources);
    return loadFiles({ 'model.gltf': JSON.stringify(json), ...resources });
  }

  async #writer() {
    await MeshoptEncoder.ready;
    const usesDraco = this.document.hasExtension('KHR_draco_mesh_compression');
    return new NodeIO().registerExtensions(ALL_EXTENSIONS).registerDependencies({
      'meshopt.encoder': MeshoptEncoder,
      'draco3d.encoder': usesDraco && (await draco.createEncoderModule()),
    });
  }
}

/** Writes the files, given by path, to a temporary folder and loads the first. */
export async function loadFiles(files, options) {
  const folder = await mkdtemp(join(tmpdir(), 'steadylight-gltf-'));
  try {
    for (const [path, content] of Object.entries(files)) {
      await mkdir(dirname(join(folder, path)), { recursive: true });
      await writeFile(join(folder, path), content);
    }
    return await loadSceneFile(join(folder, Object.keys(files)[0]), options);
  } finally {
    await rm(folder, { recursive: true });
  }
}

/** A wavy sheet of `2 * cells * cells` triangles, as options for `addMesh`. */
export function wavySheet(cells) {
  const side = cells + 1;
  const POSITION = new Float32Array(3 * side * side);
  const NORMAL = new Float32Array(3 * side * side);
  const TEXCOORD_0 = new Float32Array(2 * side * side);
  const indices = new Uint32Array(6 * cells * cells);
  for (let vertex = 0; vertex < side * side; vertex++) {
    const column = vertex % side;
    const row = Math.floor(vertex / side);
    const [u, v] = [column / cells, row / cells];
    const slope = 0.45 * Math.cos(9 * u);
    POSITION.set([2 * u - 1, 2 * v - 1, 0.1 * Math.sin(9 * u)], 3 * vertex);
    NORMAL.set([-slope / Math.hypot(slope, 1), 0, 1 / Math.hypot(slope, 1)], 3 * vertex);
    TEXCOORD_0.set([u, 1 - v], 2 * vertex);
    if (column === cells || row === cells) continue;
    indices.set([vertex, vertex + 1, vertex + side + 1, vertex, vertex + side + 1, vertex + side], 6 * (vertex - row));
  }
  return { attributes: { POSITION, NORMAL, TEXCOORD_0 }, indices };
}

/** A 4x4 KTX2 image of one colour: a single UASTC block in its solid mode. */
export function solidKtx2([r, g, b, a]) {
  const identifier = [0x58544bab, 0xbb303220, 0x0a1a0a0d];
  const header = [0, 1, 4, 4, 0, 0, 1, 1, 0];
  const sections = [104, 44, 0, 0, 0, 0, 0, 0];
  const level = [160, 0, 16, 0, 16, 0];
  const uastcRgbaDescriptor = [44, 0, 0x00280002, 0x000201a6, 0x0303, 16, 0, 0x037f0000, 0, 0, 0xffffffff, 0, 0, 0];
  const block = [0x17 | (r << 5) | (g << 13) | (b << 21) | (a << 29), a >> 3, 0, 0];
  const words = [identifier, header, sections, level, uastcRgbaDescriptor, block].flat();
  return new Uint8Array(new Uint32Array(words).buffer);
}
