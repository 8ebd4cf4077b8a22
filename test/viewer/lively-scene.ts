import { glowingSquares } from './viewer-page.ts';

/**
 * A red glowing square that jumps out of sight after the first of its clip's two seconds, and has a green variant. To
 * its right and further back, two white panels light each other and shade the ground.
 */
export function livelyScene() {
  const file = glowingSquares([[1, 0, 0]]);
  const [square] = file.scene.listChildren();
  file.animate(square, 'translation', [0, 1, 2], [0, 0, 0, 0, 9, 0, 0, 9, 0], { interpolation: 'STEP' });
  const variants = file.extension('KHR_materials_variants');
  const green = file.material().setBaseColorFactor([0, 0, 0, 1]).setEmissiveFactor([0, 1, 0]);
  const mapping = variants.createMapping().setMaterial(green).addVariant(variants.createVariant('<i>Green'));
  const [primitive] = square.getMesh().listPrimitives();
  primitive.setExtension('KHR_materials_variants', variants.createMappingList().addMapping(mapping));
  const material = file.material().setMetallicFactor(0).setDoubleSided(true);
  file.addMesh({ material }).setTranslation([2.2, 0, -2]);
  file.addMesh({ material }).setTranslation([3.2, 0, -1]).setRotation([0, Math.SQRT1_2, 0, Math.SQRT1_2]);
  return file.glb();
}
