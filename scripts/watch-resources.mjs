/** The buffers, textures and query sets made on a device from now on and not yet destroyed, as seen from outside. */
export function watchResources(device) {
  const live = new Set();
  for (const name of ['createBuffer', 'createTexture', 'createQuerySet']) {
    const create = device[name].bind(device);
    const value = (descriptor) => {
      const resource = create(descriptor);
      const destroy = resource.destroy.bind(resource);
      live.add(resource);
      return Object.defineProperty(resource, 'destroy', { value: () => live.delete(resource) && destroy() });
    };
    Object.defineProperty(device, name, { value });
  }
  return live;
}
