import * as THREE from 'three';

export interface Finish {
  readonly name: string;
  /** A CSS colour for its button. */
  readonly swatch: string;
  readonly material: THREE.Material | undefined;
}

function finish(name: string, color: string, parameters: THREE.MeshPhysicalMaterialParameters): Finish {
  return { name, swatch: color, material: new THREE.MeshPhysicalMaterial({ color, ...parameters }) };
}

function velvet(name: string, color: string): Finish {
  const sheenColor = new THREE.Color(color).lerp(new THREE.Color('white'), 0.12);
  return finish(name, color, { roughness: 1, specularIntensity: 0, sheen: 1, sheenColor, sheenRoughness: 0.4 });
}

function walnutGrain(): THREE.Texture {
  const canvas = new OffscreenCanvas(512, 4);
  const context = canvas.getContext('2d') as OffscreenCanvasRenderingContext2D;
  for (let x = 0; x < canvas.width; x++) {
    const grain = Math.sin(0.21 * x + 3 * Math.sin(0.037 * x)) + 0.5 * Math.sin(1.3 * x + Math.sin(0.11 * x));
    context.fillStyle = `hsl(24 42% ${26 + 4 * grain}%)`;
    context.fillRect(x, 0, 1, canvas.height);
  }
  return Object.assign(new THREE.CanvasTexture(canvas), { colorSpace: THREE.SRGBColorSpace });
}

export const UPHOLSTERY = [
  velvet('Forest velvet', '#1f5244'),
  velvet('Ochre velvet', '#b57a1e'),
  velvet('Midnight velvet', '#22335c'),
  finish('Cognac leather', '#8a4420', { roughness: 0.42 }),
  finish('Black leather', '#1b1a1a', { roughness: 0.36 }),
];

export const FRAMES = [
  finish('Brass', '#e6c27a', { metalness: 1, roughness: 0.22 }),
  finish('Chrome', '#dfe2e6', { metalness: 1, roughness: 0.06 }),
  finish('Black steel', '#202124', { roughness: 0.45 }),
  finish('Red lacquer', '#a81c14', { roughness: 0.5, clearcoat: 1 }),
];

const GLASS = { color: 'white', roughness: 0, transmission: 1, thickness: 0.024, attenuationDistance: 0.04 };

export const TABLE_TOPS: readonly Finish[] = [
  finish('Walnut', '#5e3d26', { color: 'white', map: walnutGrain(), roughness: 0.5, clearcoat: 0.4 }),
  finish('Amber glass', '#e0a85e', { ...GLASS, attenuationColor: '#e0a85e' }),
  finish('Porcelain', '#f1efea', { roughness: 0.15 }),
  { name: 'None', swatch: 'linear-gradient(135deg, #fff 47%, #999 48% 52%, #fff 53%)', material: undefined },
];
