// Measures the way from a .glb file to a renderer that is ready for its first frame. Build the package first.
//   node scripts/measure-load.mjs [TRIANGLES[/MESHES] ...]
import { execFileSync } from 'node:child_process';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Renderer } from 'steadylight';
import { createNodeDevice, loadSceneFile } from 'steadylight/node';

const DEFAULT_CASES = ['250000', '2500000', '250000/5000'];

/** Torus knots on a grid, each a mesh of its own. */
async function writeKnots(path, triangles, meshes = 1) {
  const [{ Document, NodeIO }, three] = await Promise.all([import('@gltf-transform/core'), import('three')]);
  const document = new Document();
  const buffer = document.createBuffer();
  const scene = document.createScene();
  const accessor = (type, { array }) => document.createAccessor('', buffer).setType(type).setArray(array);
  const around = Math.round(Math.sqrt(triangles / meshes / 2));
  const { attributes, index } = new three.TorusKnotGeometry(1, 0.3, around, around);
  for (let i = 0; i < meshes; i++) {
    const primitive = document.createPrimitive().setIndices(accessor('SCALAR', index));
    primitive.setAttribute('POSITION', accessor('VEC3', attributes.position));
    primitive.setAttribute('NORMAL', accessor('VEC3', attributes.normal));
    const node = document.createNode().setMesh(document.createMesh().addPrimitive(primitive));
    scene.addChild(node.setTranslation([4 * (i % 64), 0, 4 * Math.floor(i / 64)]));
  }
  await new NodeIO().write(path, document);
}

function cpuSeconds() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

async function measure(device, path) {
  const start = cpuSeconds();
  const scene = await loadSceneFile(path);
  const loaded = cpuSeconds();
  await Renderer.create({ device, scene, method: 'accumulate', size: { width: 1, height: 1 }, editable: false });
  await device.queue.onSubmittedWorkDone();
  const triangles = scene.primitives.reduce((sum, { indices }) => sum + indices.length / 3, 0);
  const times = `load ${(loaded - start).toFixed(2)} s + build ${(cpuSeconds() - loaded).toFixed(2)} s of CPU`;
  const peakMib = Math.round(process.resourceUsage().maxRSS / 1024);
  return `${triangles} triangles in ${scene.primitives.length} mesh(es): ${times}, peak ${peakMib} MiB`;
}

const given = process.argv.slice(2);
if (given[0] === '--files') {
  const device = await createNodeDevice();
  // The tiny file compiles the shaders, which the second then finds ready.
  await measure(device, given[1]);
  console.log(await measure(device, given[2]));
  device.destroy();
} else {
  const folder = await mkdtemp(join(tmpdir(), 'steadylight-load-'));
  const [tiny, large] = ['tiny.glb', 'large.glb'].map((name) => join(folder, name));
  try {
    await writeKnots(tiny, 50);
    for (const text of given.length > 0 ? given : DEFAULT_CASES) {
      await writeKnots(large, ...text.split('/').map(Number));
      // A fresh process, so that the peak is this file's alone.
      execFileSync(process.execPath, [process.argv[1], '--files', tiny, large], { stdio: 'inherit' });
    }
  } finally {
    await rm(folder, { recursive: true });
  }
}
