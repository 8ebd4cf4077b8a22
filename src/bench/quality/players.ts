import { disposeOnFailure, type Resources } from '../../gpu/resources.ts';
import { formatSize, type Size } from '../../image/image.ts';
import type { Renderer } from '../../pipeline/renderer.ts';
import type { RenderSettings } from '../../pipeline/settings.ts';
import { Oidn, type OidnSource } from '../oidn.ts';
import { type Player, viewPlayer } from '../portable/play-frames.ts';
import { createCleanGuides } from './clean-guides.ts';
import type { Row } from './rows.ts';
import type { Stage } from './stage.ts';

/** Players that take more GPU memory than this are not kept for the next clip. */
const KEPT_BYTES = 2 ** 31;

interface Kept {
  readonly player: Player;
  readonly resources: Resources;
}

/** Makes the rows' methods, and keeps them for other sample counts and for further clips of one scene and size. */
export class Players {
  readonly #resources: Resources;
  /** By method. The last was used last. */
  readonly #kept = new Map<string, Kept>();
  /** These need no scene, and oidn-web would compile each anew. */
  readonly #denoisers = new Map<string, Promise<Oidn>>();
  #place: { stage: Stage; size: string } | undefined;

  constructor(resources: Resources) {
    this.#resources = resources;
  }

  /** Compiles a row's shaders for a size, which the device then keeps. Any stage will do. */
  async compile(stage: Stage, size: Size, row: Row): Promise<void> {
    (await this.#create(stage, size, row)).resources.dispose();
  }

  /** Valid until the next call. */
  async get(stage: Stage, size: Size, row: Row): Promise<Player> {
    if (this.#place?.stage !== stage || this.#place.size !== formatSize(size)) this.#dropWhile(() => true);
    this.#place = { stage, size: formatSize(size) };
    let kept = this.#kept.get(row.method);
    this.#kept.delete(row.method);
    this.#dropWhile(
      () => [...this.#kept.values()].reduce((sum, { resources }) => sum + resources.bytes, 0) > KEPT_BYTES,
    );
    kept ??= await this.#create(stage, size, row);
    this.#kept.set(row.method, kept);
    await kept.player.view.configure({ spp: row.spp });
    return kept.player;
  }

  /** Rows come round in turn, so the one that was used last is needed last. */
  #dropWhile(isTooMuch: () => boolean): void {
    for (const [method, { resources }] of [...this.#kept].reverse()) {
      if (!isTooMuch()) return;
      resources.dispose();
      this.#kept.delete(method);
    }
  }

  #create({ renderer }: Stage, size: Size, { source }: Row): Promise<Kept> {
    const resources = this.#resources.child();
    const createView = async (settings?: Partial<RenderSettings>): Promise<Renderer> => {
      const view = await renderer.createView({ size, ...settings });
      resources.own({ destroy: () => view.dispose() }, view.gpuBytes);
      return view;
    };
    return disposeOnFailure(resources, async () => {
      const hasHistory = source.type === 'temporal';
      const plain = viewPlayer(await createView(hasHistory ? source.settings : undefined), hasHistory);
      if (source.type !== 'oidn') return { resources, player: plain };
      const oidn = await this.#denoiser(source.oidn, size);
      const renderGuides = await createCleanGuides(resources, await createView({ spp: 0.25 }));
      const play: Player['play'] = (request) => {
        const guides = renderGuides(request);
        const { times } = plain.play(request);
        return { image: oidn.image, times: [...times, oidn.denoise({ ...plain.view.frame, guides })] };
      };
      return { resources, player: { ...plain, play } };
    });
  }

  #denoiser(source: OidnSource, size: Size): Promise<Oidn> {
    const key = `${source.network} ${formatSize(size)}`;
    const create = async (): Promise<Oidn> => {
      const oidn = await Oidn.create(this.#resources.device, { ...source, size });
      this.#resources.own({ destroy: () => oidn.dispose() });
      return oidn;
    };
    return this.#denoisers.getOrInsertComputed(key, () => create());
  }
}
