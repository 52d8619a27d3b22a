import assert from "node:assert/strict";
import { test } from "node:test";
import {
  EXPECT_TOKEN,
  SECRETS,
  sample,
  startGateway,
  startOrigin,
  until,
  xberg,
} from "../support/index.js";
import { startProgram } from "../support/program.js";
import { json, startExample } from "./support.js";

const DOCUMENT = { content: "Invoice 17" };
const WEBHOOK_URL = "https://hooks.example.com/hooks/xberg";

async function start(t) {
  const api = await startOrigin(t);
  const { gateway } = await startGateway(t, { admin: true, sources: { xberg: {} } });
  const env = {
    XBERG_API_URL: api.url,
    XBERG_API_KEY: "key",
    XBERG_SECRET: SECRETS.XBERG_SECRET,
    ORIGIN_SECRET: SECRETS.ORIGIN_SECRET,
    GATEWAY_URL: gateway.url,
    JOB_TIMEOUT: "1s",
    EXPECT_TOKEN,
    WEBHOOK_URL,
  };
  const example = await startExample(t, "xberg-receiver", env);
  await gateway.restart({ destinations: { app: { url: example.url } } });

  const submit = (file) =>
    startProgram(t, [process.execPath, "submit.ts", file], { cwd: example.cwd, env });
  const saved = () =>
    example
      .query("SELECT * FROM jobs ORDER BY id")
      .map(({ id, status, documents }) => [id, status, JSON.parse(documents)]);
  return { api, gateway, submit, saved };
}

function jobEvent(jobId, event, fields) {
  return xberg({ body: sample({ event, event_id: `end of ${jobId}`, job_id: jobId, ...fields }) });
}

test("uses an inline result, and fetches an absent one until it has it", async (t) => {
  const { api, gateway, saved } = await start(t);
  api.answer(503, json({ results: [DOCUMENT] }));
  await gateway.accept(jobEvent("small", "job.completed", { results: DOCUMENT }));
  await gateway.accept(jobEvent("large", "job.completed"));
  await gateway.accept(jobEvent("bad", "job.failed", { error: { code: "E", message: "m" } }));
  await gateway.accept(xberg({ body: sample({ event: "test" }) }));
  await gateway.settled();

  assert.deepEqual(saved(), [
    ["bad", "failed", []],
    ["large", "completed", [DOCUMENT]],
    ["small", "completed", [DOCUMENT]],
  ]);
  const asked = api.requests.map(({ url }) => url);
  assert.deepEqual(asked, ["/v1/jobs/large/result", "/v1/jobs/large/result"]);
});

test("a submitted job that sends no webhook is polled until it ends", async (t) => {
  const { api, submit, saved } = await start(t);
  api.answer(
    json({ job_ids: ["silent"] }, 202),
    json({ status: "processing" }),
    json({ status: "completed" }),
    json({ results: [DOCUMENT] }),
  );
  const program = submit("package.json");
  assert.deepEqual(await program.closed, [0, null], program.lines.join("\n"));
  await until(() => saved().length > 0);

  assert.deepEqual(saved(), [["silent", "completed", [DOCUMENT]]]);
  const asked = api.requests.map(({ url }) => url);
  assert.deepEqual(asked, [
    "/v1/extract",
    "/v1/jobs/silent",
    "/v1/jobs/silent",
    "/v1/jobs/silent/result",
  ]);
  const [{ body, headers }] = api.requests;
  const form = await new Response(body, { headers }).formData();
  assert.deepEqual(JSON.parse(form.get("webhook")), {
    url: WEBHOOK_URL,
    secret: SECRETS.XBERG_SECRET,
  });
});
