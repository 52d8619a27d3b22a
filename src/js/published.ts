// Never bundled. Type-checking it holds the entry to the types that the npm package declares.

import type * as published from "../../pkg/worker/index.d.ts";
import * as entry from "./entry.ts";

entry satisfies typeof published;
