/** Ships in the package, and runs at import: `Buffer` is much the faster, but browsers lack it. */
export function decodeBase64(text: string): Uint8Array {
  return (
    globalThis.Buffer?.from(text, "base64") ??
    Uint8Array.from(atob(text), (character) => character.charCodeAt(0))
  );
}
