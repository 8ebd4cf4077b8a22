import { type Document, Extension, type Property } from '@gltf-transform/core';

const NAME = 'STEADYLIGHT_quiet_document';

/**
 * Stops the properties of one document from announcing each change. Nothing listens, and the events take half the time
 * of reading thousands of meshes. It poses as an extension, as the reader shows its document to nothing else in time.
 */
export class QuietDocument extends Extension {
  static override readonly EXTENSION_NAME = NAME;
  override readonly extensionName = NAME;

  constructor(document: Document) {
    super(document);
    (document.getRoot() as Property).dispatchEvent = ignoreEvent;
    document.getGraph().addEventListener('node:create', ({ target }) => {
      (target as Property).dispatchEvent = ignoreEvent;
    });
  }

  read(): this {
    return this;
  }

  write(): this {
    return this;
  }
}

function ignoreEvent(this: Property): Property {
  return this;
}
