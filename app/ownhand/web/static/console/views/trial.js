// What the verdicts of a period would have meant for logins, and how many users give samples that can be judged.

import { getCollection, listAttempts } from "../api.js";
import { el } from "../dom.js";
import { count, moment, number, share } from "../format.js";
import { card, empty, heading, notice, ranking, tile, userLinks } from "../parts.js";
import { href } from "../route.js";
import { period } from "./period.js";

const DEFAULT_HOURS = 14 * 24;
const PAGE_SIZE = 1000;
const MOST_ATTEMPTS = 20_000;

/** Reasons that say that a user's way of entering a sample can't be judged, whoever they are. */
const OBSTACLES = {
  no_timing: "Paste, autofill or a phone's keyboard",
  automated: "Typed by a program",
  too_short: "Too short",
  poor_quality: "Too unclear, or too many corrections",
};

/** An attempt counts under the first that holds. */
const OUTCOMES = [
  { label: "Accepted: no code", tone: "accept", holds: ({ decision }) => decision === "accept" },
  { label: "A sample that can't be judged", tone: "retry", holds: ({ reason }) => reason in OBSTACLES },
  { label: "Another text, as after a change of password", tone: "retry", holds: ({ reason }) => reason === "wrong_text" },
  { label: "A replay", tone: "reject", holds: ({ reason }) => reason === "replay" },
  { label: "Locked or disabled", tone: "reject", holds: ({ reason }) => ["locked", "disabled"].includes(reason) },
  { label: "Didn't match, then proved to be the owner", tone: "retry", holds: (one) => isMiss(one) && one.confirmed_at },
  { label: "Didn't match, and never confirmed", tone: "reject", holds: (one) => isMiss(one) },
  { label: "A new device, like the owner", tone: "enrolling", holds: ({ scored_on }) => scored_on },
  { label: "Still enrolling", tone: "enrolling", holds: () => true },
];

const isMiss = ({ reason }) => reason === "mismatch";

export async function trial(route) {
  const { since, choice } = period(route, DEFAULT_HOURS);
  const [{ name }, { logins, oldest }] = await Promise.all([
    getCollection(route.collection),
    latestLogins(route.collection, since),
  ]);
  const top = heading("Trial", "What would have happened if every verdict had been enforced.", choice);
  if (!logins.length) return [top, empty("No attempts in this period", "Call auto at each login, even if you ignore it.")];

  const users = [...Map.groupBy(logins, ({ user }) => user)].map(([id, own]) => ({ id, obstacle: obstacleOf(own) }));
  const served = users.filter(({ obstacle }) => !obstacle).length;
  const accepted = logins.filter(({ decision }) => decision === "accept");
  const judged = logins.filter(({ decision, score }) => decision !== "enrolling" && score !== null);
  const unproved = logins.filter((one) => isMiss(one) && !one.confirmed_at).length;
  const attemptsWith = (filter) => href(name, "attempts", { since: oldest ?? since, ...filter });
  const of = (part, whole, noun) => [share(part, whole), `${number(part)} of ${count(whole, noun)}`];
  return [
    top,
    oldest && notice("retry", `Only the latest ${number(MOST_ATTEMPTS)} attempts are counted, from ${moment(oldest)}.`),
    el(
      "div",
      { class: "tiles" },
      tile("", href(name, "users"), "Users it can serve", ...of(served, users.length, "user")),
      tile("accept", attemptsWith({ decision: "accept" }), "No code needed", ...of(accepted.length, logins.length, "login")),
      tile("accept", attemptsWith({ decision: "accept" }), "Once enrolled", ...of(accepted.length, judged.length, "scored login")),
      tile("reject", attemptsWith({ reason: "mismatch" }), "Misses never confirmed", number(unproved), "Strangers, or owners who left"),
    ),
    el("div", { class: "pair" }, outcomes(logins), obstacles(name, users)),
  ];
}

/** `oldest` is given if the period holds more attempts than were read. */
async function latestLogins(collection, since) {
  const attempts = [];
  let cursor;
  do {
    const page = await listAttempts(collection, { since, cursor, limit: PAGE_SIZE });
    attempts.push(...page.items);
    cursor = page.next_cursor;
  } while (cursor && attempts.length < MOST_ATTEMPTS);
  return { logins: attempts.filter(({ reason }) => reason !== "takeover"), oldest: cursor && attempts.at(-1).at };
}

/** Give the user's commonest obstacle, if more than half of their attempts met one. */
function obstacleOf(attempts) {
  const hindered = attempts.filter(({ reason }) => reason in OBSTACLES);
  if (2 * hindered.length <= attempts.length) return null;
  const byReason = [...Map.groupBy(hindered, ({ reason }) => reason)];
  return byReason.sort(([, one], [, other]) => other.length - one.length)[0][0];
}

function outcomes(logins) {
  const groups = Map.groupBy(logins, (login) => OUTCOMES.find(({ holds }) => holds(login)));
  const rows = OUTCOMES.filter((one) => groups.has(one)).map((one) => ({ ...one, size: groups.get(one).length }));
  return card("Logins", "Anything but an accept would have asked for the code.", ranking(rows));
}

function obstacles(collection, users) {
  const section = ([reason, label]) => {
    const ids = users.filter(({ obstacle }) => obstacle === reason).map(({ id }) => id);
    const names = el("p", {}, userLinks(collection, ids));
    return ids.length > 0 && el("div", { class: "finding" }, el("h3", {}, `${label}: ${number(ids.length)}`), names);
  };
  const sections = Object.entries(OBSTACLES).map(section).filter(Boolean);
  return card(
    "Users it can't serve",
    "Over half of their samples couldn't be judged, so they will usually need the code.",
    sections.length ? sections : el("p", { class: "soft" }, "There are none."),
  );
}
