import assert from "node:assert/strict";

/** The reply is exactly the documented failure, with `Retry-After` if it is a 503. */
export function assertRefused(reply, status, error) {
  const requestId = reply.json?.requestId;
  assert.deepEqual([reply.status, reply.json], [status, { error, requestId }]);
  assert.match(requestId, /^\S+$/);
  if (status === 503) assert.match(reply.headers["retry-after"], /^[1-9]\d*$/);
}

export function assertDuplicate(reply, id) {
  assert.deepEqual([reply.status, reply.json], [200, { status: "duplicate", id }]);
}

/** No Durable Object has so much as started. */
export function assertNothingStored(gateway) {
  assert.deepEqual(gateway.databases(), []);
}

/** The value of one header in each request that the origin received. */
export function headerValues(requests, name) {
  return requests.map((request) => request.headers[name]);
}
