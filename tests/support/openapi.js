import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

// These take longer to load than a gateway takes to start, so only tests that use them pay.
const load = createRequire(import.meta.url);

export const OPENAPI_FILE = new URL("../../docs/openapi.yaml", import.meta.url);

let contract;

function loadContract() {
  const document = load("yaml").parse(readFileSync(OPENAPI_FILE, "utf8"));
  const Ajv = load("ajv/dist/2020");
  const ajv = new Ajv({ allErrors: true, strictTypes: false, keywords: Object.keys(document) });
  load("ajv-formats")(ajv);
  ajv.addSchema(document, "openapi");
  const operations = Object.entries(document.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({
      security: document.security,
      ...operation,
      method: method.toUpperCase(),
      path,
      pattern: new RegExp(`^${path.replaceAll(/\{\w+\}/g, "[^/]+")}$`),
    })),
  );
  return { document, ajv, operations };
}

/** Every operation in the document, with its `method` and `path`. */
export function operations() {
  contract ??= loadContract();
  return contract.operations;
}

/** Fails unless the document allows this reply's status, content type and every field. */
export function assertDocumented(method, url, reply) {
  const [path] = url.split("?");
  const exchange = `${method} ${url} gave ${reply.status} ${reply.body}`.slice(0, 2000);
  const operation = operations().find((o) => o.method === method && o.pattern.test(path));
  assert.ok(operation, `Undocumented route: ${exchange}`);
  const response = operation.responses[reply.status];
  assert.ok(response, `Undocumented status: ${exchange}`);

  const inline = pointer("paths", operation.path, method.toLowerCase(), "responses", reply.status);
  const { content } = response.$ref
    ? contract.document.components.responses[response.$ref.split("/").at(-1)]
    : response;
  const [mediaType] = String(reply.headers["content-type"]).split(";");
  assert.ok(mediaType in content, `Undocumented content type ${mediaType}: ${exchange}`);
  if (mediaType !== "application/json") return;

  const schema = `${response.$ref ?? `#${inline}`}${pointer("content", mediaType, "schema")}`;
  const validate = contract.ajv.getSchema(`openapi${schema}`);
  if (validate(reply.json)) return;
  const faults = validate.errors.map(
    ({ instancePath, message, params }) => `${instancePath} ${message} ${JSON.stringify(params)}`,
  );
  assert.fail(`Undocumented body: ${faults.join("; ")}\n${exchange}`);
}

function pointer(...keys) {
  return keys.map((key) => `/${encodeURIComponent(String(key).replaceAll("/", "~1"))}`).join("");
}
