// Signing in to a league through a real OpenID Connect provider, on loopback.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { after, test } from "node:test";

import Provider from "oidc-provider";

import { press, sees, servedLeague } from "./league-harness.js";

const university = createServer();
/** Who signs in next. An address that starts with "unverified" is not verified. */
let account = "";

const league = servedLeague(async (url) => {
  await once(university.listen(0, "127.0.0.1"), "listening");
  const issuer = `http://127.0.0.1:${university.address().port}`;
  const provider = new Provider(issuer, {
    clients: [{ client_id: "league", client_secret: "shared", redirect_uris: [`${url}/`] }],
    claims: { email: ["email", "email_verified"] },
    features: { devInteractions: { enabled: false } },
    pkce: { required: () => true },
    findAccount: (_, email) => ({
      accountId: email,
      claims: () => ({ sub: email, email, email_verified: !email.startsWith("unverified") }),
    }),
  });
  const serve = provider.callback();
  university.on("request", async (request, response) => {
    if (!request.url.startsWith("/interaction/")) return serve(request, response);
    const grant = new provider.Grant({ accountId: account, clientId: "league" });
    grant.addOIDCScope("openid email");
    const result = account
      ? { login: { accountId: account }, consent: { grantId: await grant.save() } }
      : { error: "access_denied" };
    await provider.interactionFinished(request, response, result);
  });
  return `openid_issuer = "${issuer}"
openid_client_id = "league"
openid_client_secret = "shared"`;
});
after(() => (university.close(), university.closeAllConnections()));

async function signIn(t, email, path = "") {
  const page = await league.open(t, path);
  account = email;
  await press(page, "Sign in with your institution's account");
  return page;
}

test("a verified email signs in to its member's entry, and to the page that was wanted", async (t) => {
  await league.invite("Ada,ada@example.org");
  const page = await signIn(t, "Ada@Example.org");
  await page.getByRole("heading", { name: "Ada" }).waitFor();
  assert.equal(page.url(), `${league.url}/#/entrant/Ada`);
  const elsewhere = await signIn(t, "ada@example.org", "#/entrant/greedy");
  await elsewhere.getByRole("heading", { name: "greedy" }).waitFor();
});

test("nobody else gets in, and each is told why", async (t) => {
  await league.invite("Una,unverified@example.org", "Kim,kim@example.org");
  const { entries } = await league.call("GetOverview", {});
  const memberId = entries.find(({ name }) => name === "Kim").members[0].id;
  await league.call("ReplaceToken", { memberId, revoke: true });
  const reasons = {
    "unverified@example.org": "has not verified",
    "stranger@example.org": "the roster has nobody with the email",
    "kim@example.org": "your link is revoked",
    "": "The sign-in was not completed",
  };
  for (const [email, reason] of Object.entries(reasons)) await sees(await signIn(t, email), reason);
});

test("a code is of no use without the secret of the browser that asked for it", async (t) => {
  const page = await league.open(t, "");
  await page.route("**/FinishSignIn", (route) =>
    route.continue({ postData: { ...route.request().postDataJSON(), secret: "x".repeat(32) } }),
  );
  account = "ada@example.org";
  await press(page, "Sign in with your institution's account");
  await sees(page, "the provider refuses this sign-in");
});
