import * as bindings from "#wasm/library/library.js";
import module from "#wasm/library/library_bg.wasm";

/** @internal Instantiates on first use, so that importing the package costs little. */
export function loadCore(): typeof bindings {
  bindings.initSync({ module });
  return bindings;
}
