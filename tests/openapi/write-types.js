// node tests/openapi/write-types.js    brings pkg/src/admin/schema.ts up to date

import { writeFileSync } from "node:fs";
import { generateTypes, TYPES_FILE } from "./types.js";

writeFileSync(TYPES_FILE, await generateTypes());
