import { expect } from 'vitest';
import { gpuTest } from '../../support/gpu.ts';
import { direction, probeMaterials, sampledAlbedos } from './harness.ts';

const ROUGHNESSES = [0, 0.02, 0.04, 0.11, 0.23, 0.37, 0.55, 0.78, 1];
const COSINES = [1, 0.83, 0.72, 0.52, 0.27, 0.09, 0.02, 0.002];
const GLASS = { metallic: 0, transmission: 1, isVolume: true };

const WHITE_MATERIALS = {
  metal: {},
  plastic: { metallic: 0 },
  'half metal of a high index': { metallic: 0.5, ior: 2.4, specular: 0.7 },
  'thin glass': { metallic: 0, transmission: 1 },
  glass: GLASS,
  water: { ...GLASS, ior: 1.33 },
  diamond: { ...GLASS, ior: 2.42 },
  'glass of index 1.05': { ...GLASS, ior: 1.05 },
  'milky glass with a weak specular term': { ...GLASS, transmission: 0.6, specular: 0.4 },
  clearcoat: (roughness) => ({ metallic: 0, roughness: 0.5, clearcoat: 1, clearcoatRoughness: roughness }),
  sheen: (roughness) => ({ metallic: 0, sheenColor: [1, 1, 1], sheenRoughness: roughness }),
  'iridescent metal': { iridescence: 1, iridescenceThicknessNm: [0, 300] },
  'brushed metal': { anisotropy: 0.55, anisotropyRotation: 0.3 },
  'brushed metal along the grain': { anisotropy: 1, anisotropyRotation: 0.9 },
  'brushed plastic across the grain': { metallic: 0, anisotropy: 0.8, anisotropyRotation: 2.4 },
};

/** Their weights vary so much that 1% takes more samples to resolve. */
const NOISY = ['glass of index 1.05', 'sheen'];

for (const [name, changes] of Object.entries(WHITE_MATERIALS)) {
  gpuTest(`white ${name} returns all light, within 1%, at every roughness and angle`, async ({ resources }) => {
    const probes = ROUGHNESSES.flatMap((roughness) => {
      const material = { roughness, ...(typeof changes === 'function' ? changes(roughness) : changes) };
      const cosines = material.isVolume ? COSINES.flatMap((cosine) => [cosine, -cosine]) : COSINES;
      return cosines.map((cosine) => ({ roughness, cosine, material, outgoing: direction(cosine, 0.9) }));
    });
    const { run } = await probeMaterials(resources, probes);
    const albedos = await sampledAlbedos(run, { batches: NOISY.includes(name) ? 256 : 32 });
    const failures = probes
      .map(({ roughness, cosine }, i) => ({ roughness, cosine, albedo: albedos[i] }))
      .filter(({ albedo }) => !albedo.every((channel) => Math.abs(channel - 1) < 0.01));
    expect(failures).toEqual([]);
  });
}

gpuTest('tilted normals leave no dark rim, even where they face away from the viewer', async ({ resources }) => {
  const materials = [{ metallic: 0, specular: 0 }, { metallic: 0, roughness: 0.3 }, { roughness: 0 }, {}, GLASS];
  const probes = materials.flatMap((material) =>
    [0.97, 0.7, 0.3].flatMap((tilt) =>
      [0, 2, Math.PI].flatMap((azimuth) =>
        [0.9, 0.3, 0.02].map((cosine) => ({ material, normal: direction(tilt, azimuth), outgoing: direction(cosine) })),
      ),
    ),
  );
  const albedos = await sampledAlbedos((await probeMaterials(resources, probes)).run);
  expect(albedos.filter(([albedo]) => !(Math.abs(albedo - 1) < 0.01))).toEqual([]);
});
