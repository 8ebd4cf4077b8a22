import type { Material } from 'three';
import { watchAttribute } from './attributes.ts';
import { type Look, servesNeeds, type VertexNeeds } from './look.ts';
import { NO_TINT, type Slot, tintOf } from './material-table.ts';
import { type AnyMesh, instanceCount, MeshNodes } from './mesh-nodes.ts';
import { cornerRange } from './primitive.ts';
import type { FollowedGeometry, FollowedMaterial, GeometryState } from './sources.ts';
import type { Mirror, Stage } from './stage.ts';
import { Watch } from './watch.ts';

/** The triangles that one of the mesh's materials draws. */
interface Part {
  readonly materialIndex: number;
  /** What its vertices were made for. */
  readonly needs: VertexNeeds;
  /** Its instances' objects follow. */
  readonly firstObject: number;
  readonly slots: (Slot | undefined)[];
  material: FollowedMaterial;
  /** What its slots show. */
  look?: Look;
}

export class MeshMirror implements Mirror {
  triangles = 0;
  readonly #stage: Stage;
  readonly #mesh: AnyMesh;
  readonly #geometry: FollowedGeometry;
  readonly #builtGeometry: GeometryState;
  readonly #materialCount: number;
  readonly #nodes: MeshNodes;
  readonly #parts: Part[];
  readonly #tints: Watch | undefined;

  constructor(stage: Stage, mesh: AnyMesh) {
    const { geometry } = mesh;
    const { sources } = stage;
    this.#stage = stage;
    this.#mesh = mesh;
    this.#geometry = sources.geometry(geometry);
    this.#builtGeometry = this.#geometry.current;
    this.#tints = mesh.isInstancedMesh && new Watch();
    this.#materialCount = materialCount(mesh);
    const drawn = (Array.isArray(mesh.material) ? geometry.groups : [undefined]).flatMap((group) => {
      const materialIndex = group?.materialIndex ?? 0;
      const [material, range] = [materialAt(mesh, materialIndex), cornerRange(geometry, group)];
      return material && range.end > range.start && instanceCount(mesh) > 0 ? [{ materialIndex, material, range }] : [];
    });
    const nodes = new MeshNodes(stage, mesh, drawn.length);
    this.#nodes = nodes;
    this.#parts = drawn.map(({ materialIndex, material, range }, part) => {
      const followed = sources.material(material);
      const { needs } = followed.current;
      const primitive = sources.primitive(geometry, range, needs);
      const firstObject = stage.objects.length;
      for (let i = 0; i < nodes.instances; i++) stage.addObject(nodes.node(part, i), primitive, nodes.skin);
      this.triangles += (nodes.instances * (range.end - range.start)) / 3;
      return { materialIndex, needs, firstObject, slots: [], material: followed };
    });
  }

  update(): boolean {
    const mesh = this.#mesh;
    const hasSameGeometry = mesh.geometry === this.#geometry.subject && this.#geometry.current === this.#builtGeometry;
    let isShown = this.#nodes.update() && hasSameGeometry && materialCount(mesh) === this.#materialCount;
    if (this.#tints) watchAttribute(this.#tints, mesh.instanceColor ?? null);
    const hasNewTints = this.#tints?.hasChanged();
    for (let index = 0; index < this.#parts.length; index++) {
      const part = this.#parts[index];
      const material = materialAt(mesh, part.materialIndex);
      if (material && material !== part.material.subject) part.material = this.#stage.sources.material(material);
      const look = part.material.current;
      if (hasNewTints) part.look = undefined;
      if (look !== part.look && !this.#dress(part, look)) isShown = false;
      this.#nodes.show(index, material && look.isDrawn ? instanceCount(mesh) : 0);
    }
    return isShown;
  }

  hide(): void {
    for (let part = 0; part < this.#parts.length; part++) this.#nodes.show(part, 0);
  }

  /** Where this fails, the part keeps its old look until the next build. */
  #dress(part: Part, look: Look): boolean {
    const { materials } = this.#stage;
    if (!servesNeeds(part.needs, look.needs) || !materials.canShow(look)) return false;
    const colors = this.#mesh.instanceColor;
    for (let instance = 0; instance < this.#nodes.instances; instance++) {
      const tint = colors && instance < colors.count ? tintOf(colors, instance) : NO_TINT;
      const slot = materials.take(part.material, tint, part.slots[instance]);
      if (!slot) return false;
      part.slots[instance] = slot;
      this.#stage.setMaterial(part.firstObject + instance, slot.index);
    }
    part.look = look;
    return true;
  }
}

/** -1 for one material, which draws all the geometry whatever its groups. */
function materialCount({ material }: AnyMesh): number {
  return Array.isArray(material) ? material.length : -1;
}

function materialAt({ material }: AnyMesh, index: number): Material | undefined {
  return Array.isArray(material) ? material[index] : material;
}
