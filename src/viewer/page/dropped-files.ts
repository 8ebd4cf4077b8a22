/** Reports files that are picked, or dropped anywhere on the page. Folders are opened. */
export function watchFiles(pickers: readonly HTMLInputElement[], onFiles: (files: Promise<File[]>) => void): void {
  for (const picker of pickers) {
    picker.addEventListener('change', () => {
      const files = [...(picker.files ?? [])];
      // Otherwise picking the same file again would go unnoticed.
      picker.value = '';
      if (files.length > 0) onFiles(Promise.resolve(files));
    });
  }
  const highlight = (isOver: boolean): boolean => document.body.classList.toggle('dropping', isOver);
  addEventListener('dragover', (event) => {
    if (highlight(event.dataTransfer?.types.includes('Files') ?? false)) event.preventDefault();
  });
  addEventListener('dragleave', (event) => highlight(event.relatedTarget !== null));
  addEventListener('drop', (event) => {
    event.preventDefault();
    highlight(false);
    const items = [...(event.dataTransfer?.items ?? [])].filter(({ kind }) => kind === 'file');
    if (items.length > 0) onFiles(Promise.all(items.map(filesOfItem)).then((lists) => lists.flat()));
  });
}

async function filesOfItem(item: DataTransferItem): Promise<File[]> {
  const entry = item.webkitGetAsEntry();
  return entry?.isDirectory ? filesOfEntry(entry) : [item.getAsFile() as File];
}

async function filesOfEntry(entry: FileSystemEntry): Promise<File[]> {
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
    // Side files are found by their paths, which only the entry knows in every browser.
    return [Object.defineProperty(file, 'webkitRelativePath', { value: entry.fullPath.slice(1) })];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const files: File[] = [];
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return files;
    files.push(...(await Promise.all(batch.map(filesOfEntry))).flat());
  }
}
