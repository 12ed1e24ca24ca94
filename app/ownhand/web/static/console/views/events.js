// What concerns the whole service: the webhook, and the audit record.

import { getWebhook, listAudit } from "../api.js";
import { el } from "../dom.js";
import { count, moment, timeZone } from "../format.js";
import { card, empty, facts, heading, link, notice, pager, table, userLink } from "../parts.js";
import { href } from "../route.js";
import { verbatim } from "../verbatim.js";

const ACTIONS = {
  "user.lock": "Locked out",
  "user.unlock": "Unlocked",
  "user.text_changed": "Changed password learned",
  "user.reset": "User reset",
  "user.erase": "User erased",
  "user.export": "User exported",
  "collection.create": "Collection made",
  "collection.update": "Collection changed",
  "collection.retrain": "Collection retrained",
  "collection.erase": "Collection erased",
  "key.create": "Key made",
  "key.revoke": "Key revoked",
  "client.create": "OpenID Connect client made",
  "client.revoke": "OpenID Connect client revoked",
  "signing_key.rotate": "Signing key rotated",
  "master_key.rotate": "Master key rotated",
  backup: "Backup made",
  restore: "Backup restored",
  "webhook.set": "Webhook set",
  "webhook.delete": "Webhook removed",
};

export async function events(route) {
  const [webhook, page] = await Promise.all([getWebhook(), listAudit({ cursor: route.query.cursor })]);
  const columns = {
    Time: ({ at }) => el("time", { datetime: at }, moment(at)),
    Event: ({ action }) => ACTIONS[action] ?? action,
    Collection: ({ collection }) => collection && link(href(collection, "overview"), collection),
    User: ({ collection, user }) => user && userLink(collection, user),
    Detail: ({ detail }) => detail && verbatim(detail),
    By: ({ actor }) => actor,
  };
  return [
    heading("Events", `Lockouts, changed passwords and administrative acts, newest first. Times are in ${timeZone}.`),
    webhookCard(webhook),
    page.items.length ? table(page.items, columns) : empty("No events yet", "Making a collection is the first."),
    pager(route, page),
  ];
}

function webhookCard(webhook) {
  const about = "Tells your system of lockouts, replays, scripts, takeovers and erasures.";
  if (!webhook) return card("Webhook", about, el("p", {}, "None is set. Set one with ", el("code", {}, "PUT /v1/webhook"), "."));
  const waiting = `${count(webhook.pending, "event")} waiting. If that lasts, the receiver is down or refusing them.`;
  return card(
    "Webhook",
    about,
    facts({ "Sent to": new URL(webhook.url).origin }), // The rest of an address may be a secret.
    webhook.pending ? notice("retry", waiting, " Each is tried for three days.") : notice("accept", "No event is waiting."),
  );
}
