import openapiTS, { astToString } from "openapi-typescript";
import { OPENAPI_FILE } from "../support/openapi.js";

// The types are committed, because the generator needs an older TypeScript than the build does.
export const TYPES_FILE = new URL("../../pkg/src/admin/schema.ts", import.meta.url);

const HEADER = "// Generated from docs/openapi.yaml by `node tests/openapi/write-types.js`.\n\n";

export async function generateTypes() {
  const options = { rootTypes: true, rootTypesNoSchemaPrefix: true };
  return HEADER + astToString(await openapiTS(OPENAPI_FILE, options));
}
