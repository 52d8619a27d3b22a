// The admin API's types, which are generated from docs/openapi.yaml.

export type * from "../../../pkg/src/admin/schema.ts";
