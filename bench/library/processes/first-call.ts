// Prints the milliseconds from importing a package to its first verified Stripe event.

import { argv } from "node:process";

const [name, secret = "", body = "", signature = ""] = argv.slice(2);

const start = performance.now();
if (name === "stripe") {
  const { default: Stripe } = await import("stripe");
  Stripe.webhooks.constructEvent(body, signature, secret);
} else {
  const { createVerifier } = await import("hookward");
  const verifier = createVerifier({ provider: "stripe", secret });
  verifier.verify(body, { "stripe-signature": signature }).json();
}
const elapsed = performance.now() - start;
console.log(JSON.stringify(elapsed));
