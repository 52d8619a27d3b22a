/** Saves `contents` as a file. Its type is always opaque, so that no browser renders it. */
export function download(name: string, contents: BlobPart): void {
  const anchor = document.createElement("a");
  anchor.href = URL.createObjectURL(new Blob([contents], { type: "application/octet-stream" }));
  anchor.download = name;
  anchor.click();
  // Some browsers read the address only after the click has returned.
  setTimeout(() => URL.revokeObjectURL(anchor.href), 60_000);
}
