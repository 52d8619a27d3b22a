// Each sender's official SDK as a judge. A loader gives a function that takes a request, with its
// body as text, and returns false or throws to refuse it.

const standardWebhooks = async () => {
  const { Webhook } = await import("standardwebhooks");
  return ({ secret, body, headers }) => new Webhook(secret).verify(body, headers);
};

const discord = async () => {
  const { verifyKey } = await import("discord-interactions");
  return ({ secret, body, headers }) =>
    verifyKey(body, headers["x-signature-ed25519"], headers["x-signature-timestamp"], secret);
};

const asRequest = ({ url, body, headers }) => new Request(url, { method: "POST", body, headers });

export const ORACLES = {
  clerk: {
    sdk: "@clerk/backend",
    async load() {
      const { verifyWebhook } = await import("@clerk/backend/webhooks");
      return (request) => verifyWebhook(asRequest(request), { signingSecret: request.secret });
    },
  },
  discord: { sdk: "discord-interactions", load: discord },
  "discord-events": { sdk: "discord-interactions", load: discord },
  github: {
    sdk: "@octokit/webhooks-methods",
    async load() {
      const { verify } = await import("@octokit/webhooks-methods");
      return ({ secret, body, headers }) => verify(secret, body, headers["x-hub-signature-256"]);
    },
  },
  gitlab: { sdk: "standardwebhooks", load: standardWebhooks },
  hubspot: {
    sdk: "@hubspot/api-client",
    async load() {
      const { Signature } = await import("@hubspot/api-client/lib/src/utils/signature.js");
      return ({ secret, body, headers, url }) =>
        Signature.isValid({
          signatureVersion: "v3",
          signature: headers["x-hubspot-signature-v3"],
          timestamp: Number(headers["x-hubspot-request-timestamp"]),
          clientSecret: secret,
          requestBody: body,
          url,
        });
    },
  },
  linear: {
    sdk: "@linear/sdk",
    async load() {
      const { LinearWebhookClient } = await import("@linear/sdk/webhooks");
      return ({ secret, body, headers }) =>
        new LinearWebhookClient(secret).verify(Buffer.from(body), headers["linear-signature"]);
    },
  },
  mux: {
    sdk: "@mux/mux-node",
    async load() {
      const { Mux } = await import("@mux/mux-node");
      const { webhooks } = new Mux({ tokenId: "unused", tokenSecret: "unused" });
      return ({ secret, body, headers }) => webhooks.verifySignature(body, headers, secret);
    },
  },
  openai: {
    sdk: "openai",
    async load() {
      const { OpenAI } = await import("openai");
      const { webhooks } = new OpenAI({ apiKey: "unused" });
      return ({ secret, body, headers }) => webhooks.verifySignature(body, headers, secret);
    },
  },
  paddle: {
    sdk: "@paddle/paddle-node-sdk",
    async load() {
      const { Paddle } = await import("@paddle/paddle-node-sdk");
      const { webhooks } = new Paddle("unused");
      return ({ secret, body, headers }) =>
        webhooks.isSignatureValid(body, secret, headers["paddle-signature"]);
    },
  },
  polar: {
    sdk: "@polar-sh/sdk",
    async load() {
      const { webhooks } = await import("@polar-sh/sdk/2026-10");
      return ({ secret, body, headers }) => webhooks.validateEvent(body, headers, secret);
    },
  },
  probb: { sdk: "standardwebhooks", load: standardWebhooks },
  razorpay: {
    sdk: "razorpay",
    async load() {
      const { default: Razorpay } = await import("razorpay");
      return ({ secret, body, headers }) =>
        Razorpay.validateWebhookSignature(body, headers["x-razorpay-signature"], secret);
    },
  },
  resend: {
    sdk: "resend",
    async load() {
      const { Resend } = await import("resend");
      const { webhooks } = new Resend("unused");
      return ({ secret, body, headers }) =>
        webhooks.verify({
          payload: body,
          webhookSecret: secret,
          headers: {
            id: headers["svix-id"],
            timestamp: headers["svix-timestamp"],
            signature: headers["svix-signature"],
          },
        });
    },
  },
  sendgrid: {
    sdk: "@sendgrid/eventwebhook",
    async load() {
      const { default: sendgrid } = await import("@sendgrid/eventwebhook");
      const sdk = new sendgrid.EventWebhook();
      return ({ secret, body, headers }) =>
        sdk.verifySignature(
          sdk.convertPublicKeyToECDSA(secret),
          body,
          headers["x-twilio-email-event-webhook-signature"],
          headers["x-twilio-email-event-webhook-timestamp"],
        );
    },
  },
  shopify: {
    sdk: "@shopify/shopify-api",
    async load() {
      await import("@shopify/shopify-api/adapters/web-api");
      const { shopifyApi, LogSeverity } = await import("@shopify/shopify-api");
      return async (request) => {
        const { webhooks } = shopifyApi({
          apiKey: "unused",
          apiSecretKey: request.secret,
          apiVersion: "2026-10",
          hostName: "hooks.example.com",
          logger: { level: LogSeverity.Error },
        });
        return (await webhooks.validate({ rawBody: request.body, rawRequest: asRequest(request) }))
          .valid;
      };
    },
  },
  slack: {
    sdk: "@slack/bolt",
    async load() {
      const { default: bolt } = await import("@slack/bolt/dist/receivers/verify-request.js");
      return ({ secret, body, headers }) =>
        bolt.verifySlackRequest({
          signingSecret: secret,
          body,
          headers: {
            ...headers,
            "x-slack-request-timestamp": Number(headers["x-slack-request-timestamp"]),
          },
        });
    },
  },
  square: {
    sdk: "square",
    async load() {
      const { WebhooksHelper } = await import("square");
      return ({ secret, body, headers, url }) =>
        WebhooksHelper.verifySignature({
          requestBody: body,
          signatureHeader: headers["x-square-hmacsha256-signature"],
          signatureKey: secret,
          notificationUrl: url,
        });
    },
  },
  "standard-webhooks": { sdk: "standardwebhooks", load: standardWebhooks },
  stripe: {
    sdk: "stripe",
    async load() {
      const { default: Stripe } = await import("stripe");
      return ({ secret, body, headers }) =>
        Stripe.webhooks.constructEvent(body, headers["stripe-signature"], secret);
    },
  },
  svix: {
    sdk: "svix",
    async load() {
      const { Webhook } = await import("svix");
      return ({ secret, body, headers }) => new Webhook(secret).verify(body, headers);
    },
  },
  twilio: {
    sdk: "twilio",
    async load() {
      const { default: twilio } = await import("twilio/lib/webhooks/webhooks.js");
      const { parse } = await import("node:querystring");
      return ({ secret, body, headers, url }) =>
        url.includes("bodySHA256=")
          ? twilio.validateRequestWithBody(secret, headers["x-twilio-signature"], url, body)
          : twilio.validateRequest(secret, headers["x-twilio-signature"], url, parse(body));
    },
  },
  workos: {
    sdk: "@workos-inc/node",
    async load() {
      const { WorkOS } = await import("@workos-inc/node");
      const { webhooks } = new WorkOS("unused");
      return ({ secret, body, headers }) =>
        webhooks.verifyHeader({ payload: body, sigHeader: headers["workos-signature"], secret });
    },
  },
  zoom: {
    sdk: "@zoom/rivet",
    async load() {
      const { AwsLambdaReceiver } = await import("@zoom/rivet/users");
      return async ({ secret, body, headers }) => {
        const receiver = new AwsLambdaReceiver({ webhooksSecretToken: secret });
        receiver.init({ eventEmitter: { emit() {} } });
        return (await receiver.start()({ body, headers }, {})).statusCode === 200;
      };
    },
  },
};
