import { newSecret, probb, startGateway, stripe, xberg } from "../support/index.js";

const QUARTER = 15 * 60_000;
const OUTAGE = 24 * QUARTER;

/**
 * A gateway whose destination `app` has been down for six hours, while `billing` has carried on and
 * refused a few events for good. `history` lists, oldest first, how many events came how many
 * quarter hours ago.
 */
export async function startOutage(t, history) {
  const shards = 2;
  const retry = ["5s", "30s"];
  const started = await startGateway(t, {
    admin: true,
    wrapper: new URL("past.worker.js", import.meta.url),
    sources: {
      probb: { shards, quarantine: true },
      stripe: { shards, destinations: ["billing"] },
      xberg: { shards },
    },
    destinations: { app: { retry }, billing: { retry, dead_on: [422] } },
  });
  const { gateway, origin, admin } = started;

  let behind;
  origin.answer(({ url, headers }) => {
    if (url.endsWith("/stripe"))
      return headers["hookward-event-type"].includes("dispute") ? 422 : 200;
    return behind <= OUTAGE ? 503 : 200;
  });

  const senders = [
    (at) => probb({ at }),
    (at) => xberg({ at }),
    (at) => stripe({ at }),
    (at) => probb({ at, type: "interview.completed" }),
  ];
  for (const { quartersAgo, events, disputes = 0 } of history) {
    behind = quartersAgo * QUARTER;
    await gateway.request(`/clock?behind=${behind}`);
    const at = new Date(Date.now() - behind);
    const requests = [
      ...Array.from({ length: events }, (_, index) => senders[index % senders.length](at)),
      ...Array.from({ length: disputes }, () => stripe({ at, type: "charge.dispute.created" })),
    ];
    await Promise.all(requests.map((request) => gateway.accept(request)));
    await admin.statusWhen(
      ({ destinations: { app, billing } }) =>
        billing.pending === 0 && (behind <= OUTAGE || app.pending === 0),
    );
  }
  await admin.statusWhen(({ destinations }) => destinations.app.breaker === "open");
  await gateway.runCron();
  return started;
}

/** Sends a ProBB event that is signed with the wrong secret, and waits for it to be quarantined. */
export async function quarantineOne({ gateway, admin }, secret = newSecret()) {
  const before = (await admin.status()).sources.probb.quarantined;
  await gateway.send(probb({ secret }));
  await admin.statusWhen(({ sources }) => sources.probb.quarantined > before);
}
