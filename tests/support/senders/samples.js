// An event in each sender's shape, and what a receiver should make of it.
//
//   type    the event's type; null for a sender with none
//   dedupe  "id", "id+body" where the ID is unsigned, "body" or "off"
//   body    takes `{ id, type, at }`, and gives the JSON's fields, its items, or a form

const flat = (type, idField = "id", typeField = "type") => ({
  type,
  dedupe: "id",
  body: ({ id, type }) => ({ [idField]: id, [typeField]: type, data: { id: "resource_1" } }),
});

/** The body's own ID is not the event's. */
const idInHeader = (type, dedupe = "id", typeField = "type") => ({
  type,
  dedupe,
  body: ({ type }) => ({ id: "not_the_event_id", [typeField]: type, data: {} }),
});

const withAction = (dedupe) => ({
  type: "issue.created",
  dedupe,
  body: ({ type }) => ({ action: type.split(".")[1], data: { id: 1 } }),
});

export const SAMPLES = {
  clerk: idInHeader("user.created"),
  discord: { type: "2", dedupe: "id", body: ({ id, type }) => ({ id, type: Number(type) }) },
  "discord-events": {
    type: "APPLICATION_AUTHORIZED",
    dedupe: "body",
    body: ({ id, type }) => ({ version: 1, type: 1, event: { type, data: { user: { id } } } }),
  },
  github: withAction("id+body"),
  gitlab: idInHeader("merge_request", "id", "object_kind"),
  hookward: idInHeader("report.completed"),
  hubspot: {
    type: null,
    dedupe: "body",
    body: ({ id }) => [
      { eventId: 100, subscriptionType: "contact.creation", attemptNumber: 0 },
      { eventId: 101, subscriptionType: "deal.creation", attemptNumber: 0, sourceId: id },
    ],
  },
  lemonsqueezy: {
    type: "order_created",
    dedupe: "off",
    body: ({ type }) => ({ meta: { event_name: type }, data: { type: "orders", id: "1" } }),
  },
  linear: {
    type: "Issue",
    dedupe: "id+body",
    body: ({ type, at }) => ({
      action: "create",
      type,
      webhookId: "w",
      webhookTimestamp: at.getTime(),
    }),
  },
  meta: {
    type: "whatsapp_business_account",
    dedupe: "off",
    body: ({ type }) => ({ object: type, entry: [{ id: "1", changes: [{ field: "messages" }] }] }),
  },
  mux: flat("video.asset.ready"),
  openai: idInHeader("response.completed"),
  paddle: flat("transaction.completed", "event_id", "event_type"),
  pagerduty: {
    type: "incident.triggered",
    dedupe: "id",
    body: ({ id, type }) => ({ event: { id, event_type: type, data: { id: "P1" } } }),
  },
  polar: idInHeader("order.created"),
  probb: flat("report.completed"),
  razorpay: idInHeader("payment.captured", "id+body", "event"),
  resend: idInHeader("email.sent"),
  sendgrid: {
    type: null,
    dedupe: "body",
    body: ({ id }) => [
      { sg_event_id: "first", event: "delivered" },
      { sg_event_id: id, event: "open" },
    ],
  },
  sentry: withAction("off"),
  shopify: { type: "orders/create", dedupe: "id+body", body: () => ({ id: 450789469 }) },
  slack: {
    type: "app_mention",
    dedupe: "id",
    body: ({ id, type }) => ({ type: "event_callback", event_id: id, event: { type } }),
  },
  square: flat("payment.created", "event_id"),
  "standard-webhooks": idInHeader("invoice.paid"),
  stripe: flat("invoice.paid"),
  svix: idInHeader("invoice.paid"),
  twilio: {
    type: null,
    dedupe: "off",
    body: ({ id }) => new URLSearchParams({ To: "+15550100", MessageSid: id, Body: "olá & adeus" }),
  },
  twitch: {
    type: "channel.follow",
    dedupe: "id",
    body: ({ type }) => ({ subscription: { id: "s", type }, event: { user_id: "1" } }),
  },
  typeform: flat("form_response", "event_id", "event_type"),
  vercel: flat("deployment.succeeded"),
  workos: flat("dsync.user.created", "id", "event"),
  xberg: flat("job.completed", "event_id", "event"),
  zoom: {
    type: "meeting.started",
    dedupe: "body",
    body: ({ id, type }) => ({ event: type, event_ts: 1, payload: { object: { uuid: id } } }),
  },
};
