// One small receiver, which every runtime loads, and the replies that it must give in each.

import assert from "node:assert/strict";
import { probb, SECRETS } from "../../support/senders.js";
import { LIBRARY_SUBPATHS } from "./subpaths.js";

const BODY = `
const { createVerifier, WebhookError } = modules.hookward;
const secret = ${JSON.stringify(SECRETS.PROBB_SECRET)};
const verifier = createVerifier({ provider: "probb", secret });

async function receive(request) {
  const body = await request.clone().arrayBuffer();
  try {
    const id = modules["hookward/probb"].verifyWebhook(body, request.headers, secret);
    const { type } = await verifier.verifyRequest(request);
    const names = Object.entries(modules).map(([path, all]) => [path, Object.keys(all).sort()]);
    return Response.json({ id, type, exported: Object.fromEntries(names) });
  } catch (error) {
    // Holds only if the subpaths share one copy of the core.
    if (!(error instanceof WebhookError)) throw error;
    return Response.json({ error: error.code }, { status: error.status });
  }
}

async function receiveAll(json) {
  const replies = [];
  for (const init of JSON.parse(json)) {
    const response = await receive(new Request("https://example.com/", init));
    replies.push({ status: response.status, body: await response.json() });
  }
  return JSON.stringify(replies);
}
`;

/** Source that loads every subpath, by "import" or "require", and defines `receive(request)`. */
export function receiver(loader = "import") {
  const loads = LIBRARY_SUBPATHS.map((path, n) =>
    loader === "import" ? `import * as m${n} from "${path}";` : `const m${n} = require("${path}");`,
  );
  const modules = LIBRARY_SUBPATHS.map((path, n) => `"${path}": m${n}`);
  return `${loads.join("\n")}\nconst modules = { ${modules.join(", ")} };\n${BODY}`;
}

/** The receiver as a program, which takes requests as its argument and prints the replies. */
export function receiverProgram(loader) {
  return `${receiver(loader)}\nreceiveAll(process.argv[2]).then(console.log);\n`;
}

/** Has `send` answer a genuine request and a forged one, and checks the replies. */
export async function assertReceives(send) {
  const { id, type, body, headers } = probb();
  const genuine = { method: "POST", headers, body: String(body) };
  const forged = { ...genuine, body: `${body} ` };

  const exported = {};
  for (const path of LIBRARY_SUBPATHS) exported[path] = Object.keys(await import(path));

  assert.deepEqual(await send([genuine, forged]), [
    { status: 200, body: { id, type, exported } },
    { status: 401, body: { error: "signature_mismatch" } },
  ]);
}

/** Runs `receiverProgram`, which must also print no warning. */
export function assertProgramReceives(project, program, ...args) {
  return assertReceives(async (requests) => {
    const { stdout, stderr } = await project.run(program, [...args, JSON.stringify(requests)]);
    assert.equal(stderr, "");
    return JSON.parse(stdout);
  });
}

export function assertServerReceives(url) {
  return assertReceives((requests) =>
    Promise.all(
      requests.map(async (init) => {
        const response = await fetch(url, init);
        return { status: response.status, body: await response.json() };
      }),
    ),
  );
}
