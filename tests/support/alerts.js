import { randomBytes } from "node:crypto";
import { startOrigin } from "./origin.js";

/** Starts a stand-in for a Slack incoming webhook. */
export async function startAlertReceiver(t) {
  return new AlertReceiver(await startOrigin(t));
}

class AlertReceiver {
  /** Like Slack's, the address is a secret by virtue of its path. */
  secretPath = randomBytes(12).toString("hex");

  /** `server` is an origin, so it can be scripted to fail. */
  constructor(server) {
    this.server = server;
  }

  get url() {
    return `${this.server.url}/services/${this.secretPath}`;
  }

  /** Every message so far, as `{ text, alerts }`. */
  get messages() {
    return this.server.requests.map(({ body }) => JSON.parse(body));
  }

  /** What has been said of an alert, in order, such as `["firing", "resolved"]`. */
  statesOf(id) {
    return this.messages
      .flatMap(({ alerts }) => alerts)
      .filter((alert) => alert.id === id)
      .map(({ state }) => state);
  }
}
