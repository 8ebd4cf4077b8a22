import { SteadylightError } from '../error.ts';

interface DeviceWatch {
  error?: SteadylightError;
  readonly listeners: Set<(error: SteadylightError) => void>;
}

/** A promise keeps its callbacks for good, so each device gets one, and listeners that can leave. */
const watches = new WeakMap<GPUDevice, DeviceWatch>();

function watchOf(device: GPUDevice): DeviceWatch {
  const known = watches.get(device);
  if (known) return known;
  const watch: DeviceWatch = { listeners: new Set() };
  watches.set(device, watch);
  void device.lost.then((info) => {
    const message = `The GPU device was lost (${info.message.trim() || info.reason}). Start again with a new device.`;
    watch.error = new SteadylightError('device-lost', message, { cause: info });
    for (const listener of watch.listeners) listener(watch.error);
    watch.listeners.clear();
  });
  return watch;
}

/** Tells whether an object on a device can still work: until it is disposed, or the device is lost. */
export class Lifetime {
  /** Resolves if the device is lost before the end. */
  readonly lost: Promise<SteadylightError>;
  readonly #name: string;
  readonly #watch: DeviceWatch;
  readonly #children = new Set<Lifetime>();
  readonly #parent: Lifetime | undefined;
  readonly #listener: (error: SteadylightError) => void;
  #hasEnded = false;

  constructor(device: GPUDevice, name: string, parent?: Lifetime) {
    this.#name = name;
    this.#watch = watchOf(device);
    this.#parent = parent;
    if (parent) parent.#children.add(this);
    ({ promise: this.lost, resolve: this.#listener } = Promise.withResolvers<SteadylightError>());
    if (this.#watch.error) this.#listener(this.#watch.error);
    else this.#watch.listeners.add(this.#listener);
  }

  check(): void {
    if (this.#hasEnded) throw new SteadylightError('bad-option', `The ${this.#name} is disposed. Create another.`);
    if (this.#watch.error) throw this.#watch.error;
  }

  /** Waits for `work`, or until `signal` aborts. If the object has ended meanwhile, that is what is thrown. */
  async during<T>(work: Promise<T>, signal?: AbortSignal): Promise<T> {
    const settled = new AbortController();
    try {
      return await new Promise<T>((resolve, reject) => {
        work.then(resolve, reject);
        signal?.throwIfAborted();
        signal?.addEventListener('abort', () => reject(signal.reason), { signal: settled.signal });
      });
    } finally {
      settled.abort();
      this.check();
    }
  }

  end(): void {
    this.#hasEnded = true;
    this.#watch.listeners.delete(this.#listener);
    for (const child of this.#children) child.end();
    if (this.#parent) this.#parent.#children.delete(this);
  }
}
