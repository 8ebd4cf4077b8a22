/** Makes the textures that `isTooLarge` picks by label take 256 GiB, so that the driver really fails to allocate them. */
export function inflateTextures(deviceOrPrototype, isTooLarge) {
  const { createTexture } = deviceOrPrototype;
  deviceOrPrototype.createTexture = function (descriptor) {
    const inflated = { ...descriptor, format: 'rgba32float', size: [8192, 8192, 256] };
    return createTexture.call(this, isTooLarge(descriptor.label) ? inflated : descriptor);
  };
}
