import assert from "node:assert/strict";
import { test } from "node:test";
import { post } from "../support/client.js";
import { newSecret, probb, SECRETS, startOrigin, until } from "../support/index.js";
import { json, startExample } from "./support.js";

const REPORT = { attemptId: "attempt_2", score: 7 };

const about = (reportId, attemptId = "attempt_2", type = "report.completed") =>
  probb({ type, data: { reportId, attemptId, status: "completed", code: null } });

async function start(t) {
  const api = await startOrigin(t);
  api.answer(({ url }) => (url.endsWith("/deleted") ? 404 : json(REPORT)));
  const example = await startExample(t, "probb-receiver", {
    PROBB_SECRET: SECRETS.PROBB_SECRET,
    PROBB_API_URL: api.url,
    PROBB_API_KEY: "key",
    RETRY_MS: "10",
  });
  const send = async (event) => (await post(example.url, event)).status;
  async function savedReports() {
    await until(() => example.query("SELECT 1 FROM jobs").length === 0);
    return example.query("SELECT * FROM reports").map(({ id, report }) => [id, JSON.parse(report)]);
  }
  return { api, example, send, savedReports };
}

test("fetches each report once, ignores a stale attempt and takes 404 as done", async (t) => {
  const { api, send, savedReports } = await start(t);
  const current = about("current");
  const others = [
    about("stale", "attempt_1"),
    about("deleted"),
    probb({ type: "test", data: null }),
  ];
  for (const event of [current, current, ...others]) assert.equal(await send(event), 200);
  assert.equal(await send(probb({ secret: newSecret() })), 401);

  assert.deepEqual(await savedReports(), [["current", REPORT]]);
  assert.deepEqual(
    api.requests.map(({ url, headers }) => [url, headers.authorization]),
    ["current", "stale", "deleted"].map((id) => [`/api/v1/reports/${id}`, "Bearer key"]),
  );
});

test("acknowledges before fetching, and finishes after a crash and an outage", async (t) => {
  const { api, example, send, savedReports } = await start(t);
  api.answer("hang", 503, json(REPORT));
  assert.equal(await send(about("r")), 200);
  await api.received(1);
  await example.kill();
  await example.startAgain();
  assert.deepEqual(await savedReports(), [["r", REPORT]]);
  assert.equal(api.requests.length, 3);
});

test("report.deleted erases the saved report, and one that is being fetched", async (t) => {
  const { api, send, savedReports } = await start(t);
  await send(about("r"));
  assert.equal((await savedReports()).length, 1);

  const slow = Promise.withResolvers();
  api.answer(() => slow.promise);
  await send(about("r"));
  await api.received(2);
  await send(about("r", null, "report.deleted"));
  await send(about("next"));
  slow.resolve(json(REPORT));
  assert.deepEqual(await savedReports(), [["next", REPORT]]);
});
