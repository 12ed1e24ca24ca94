// One user's page: where they stand, and each attempt explained.

import { findUser, getCollection, listAttempts } from "../api.js";
import { el } from "../dom.js";
import { count, minute, moment, number, scoreAndThreshold, timeZone } from "../format.js";
import { badge, button, card, empty, facts, heading, link, pager } from "../parts.js";
import { href } from "../route.js";
import { verbatim } from "../verbatim.js";
import { actions } from "./actions.js";
import { DECISIONS, explain, summaryOf } from "./explain.js";
import { findingNotices } from "./findings.js";
import { badges, standing } from "./standing.js";

export async function user(route) {
  const { id = "", until, cursor } = route.query;
  const [collection, found] = await Promise.all([getCollection(route.collection), findUser(route.collection, id)]);
  if (!found) {
    const search = link(href(collection.name, "users"), "Search the users");
    return [
      heading("No such user"),
      empty(verbatim(id), "They may have been erased, or never enrolled. ", search, "."),
    ];
  }
  const page = await listAttempts(collection.name, { user: id, until, cursor });
  const { buttons, asides, resetInput } = actions(collection.name, found);
  return [
    heading(verbatim(found.user), badges(found), buttons),
    asides,
    standing(found, collection),
    findingNotices(found, collection),
    el(
      "div",
      { class: "pair" },
      attemptsCard(route, page, collection, found),
      el("div", { class: "stack" }, record(found), profiles(found, collection, resetInput)),
    ),
  ];
}

function attemptsCard(route, page, collection, { user, profiles }) {
  const { until, attempt: wanted } = route.query;
  const opened = page.items.find(({ attempt_id, decision }) =>
    wanted ? attempt_id === wanted : decision !== "accept",
  );
  const entries = page.items.map((one) => entry(one, explain(one, collection, profiles[one.profile]), one === opened));
  const start = until
    ? ["From the chosen attempt back. ", link(href(collection.name, "user", { id: user }), "Show the latest"), ". "]
    : "Newest first. ";
  return card(
    "Attempts",
    [start, `Times are in ${timeZone}.`],
    entries.length ? el("div", {}, entries) : el("p", { class: "soft" }, "None on record."),
    pager(route, page),
  );
}

function entry(attempt, { why, advice }, open) {
  const notes = [
    attempt.score !== null && `score ${scoreAndThreshold(attempt)[0]}`,
    attempt.confirmed_at && "confirmed",
  ];
  const summary = el(
    "summary",
    {},
    badge(attempt.decision, DECISIONS[attempt.decision]),
    el(
      "span",
      {},
      summaryOf(attempt),
      notes.map((note) => note && [" ", el("small", {}, `· ${note}`)]),
    ),
    el("time", { datetime: attempt.at }, moment(attempt.at)),
  );
  const body = facts({
    Why: why,
    "The service said": attempt.detail,
    "What to do": advice,
    Profile: [verbatim(attempt.profile), attempt.template_version && `, template version ${attempt.template_version}`],
    "Scored on": attempt.score !== null && attempt.scored_on && verbatim(attempt.scored_on),
    Reference: attempt.reference && verbatim(attempt.reference),
    "Attempt id": el("code", {}, attempt.attempt_id),
  });
  return el("details", { class: "attempt", open }, summary, body);
}

function record({ lockout, created_at, seen_at }) {
  return card(
    "Record",
    null,
    facts({
      "Rejects in a row": number(lockout.rejects),
      "Watch misses": lockout.watch_misses && number(lockout.watch_misses),
      "First seen": minute(created_at),
      "Last seen": minute(seen_at),
    }),
  );
}

function inputRow(name, { samples, samples_needed }, { optional }, reset) {
  const notes = [count(samples, "sample"), samples_needed && `needs ${number(samples_needed)} more`, optional && "optional"];
  return el(
    "li",
    {},
    el("span", {}, el("b", {}, name), el("small", {}, notes.filter(Boolean).join(" · "))),
    samples > 0 && reset && button("Reset…", reset, { "aria-label": `Reset ${name}…` }),
  );
}

function profiles(user, collection, resetInput) {
  const profile = ([name, state]) => [
    el("h3", {}, verbatim(name)),
    facts({
      Samples: number(state.samples),
      "Still needs": state.samples_needed && count(state.samples_needed, "sample"),
      Template:
        state.template_version &&
        `Version ${state.template_version}${state.training_pending ? ", to be trained again" : ""}`,
      Trained: state.trained_at && minute(state.trained_at),
      "Borrows from": state.borrows_from && verbatim(state.borrows_from),
      Network: state.shape?.join(" → "),
    }),
    el(
      "ul",
      { class: "inputs" },
      Object.entries(collection.inputs).map(([input, kind]) =>
        inputRow(input, state.inputs[input], kind, resetInput && (() => resetInput(name, input))),
      ),
    ),
  ];
  const held = Object.entries(user.profiles).map(profile);
  return card(
    "Profiles",
    null,
    held.length
      ? held
      : el("p", { class: "soft" }, `None yet. The first needs ${count(user.samples_needed, "sample")}.`),
  );
}
