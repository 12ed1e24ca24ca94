// The demo's three steps: teach it, try it, and let a friend try.

import { el, fill } from "../console/dom.js";
import { score, scoreAndThreshold } from "../console/format.js";
import { rhythmChart } from "./chart.js";
import { ENTRIES } from "./entries.js";
import { MEANING, NO_ANSWER, STATES, TYPISTS, UNUSED, WORDS, enrolmentNote } from "./words.js";

const HISTORY = 6;
const GAUGE_THRESHOLDS = 2; // the gauge's length

// A phone's keyboard gives no timings, so a phone opens on the PIN pad.
const asked = new URLSearchParams(location.search).get("try");
const exercise = Object.hasOwn(ENTRIES, asked) ? asked : matchMedia("(pointer: coarse)").matches ? "pin" : "typing";
const { noun, ...STEPS } = WORDS[exercise];

const $ = (id) => document.getElementById(id);
const hint = (text) => ($("hint").textContent = text);
const draw = rhythmChart($("chart"));

let progress = await call("GET", "progress");
let typist = "owner";
let trials = []; // {verdict, rhythm, typist, value}, the latest first
let latest = null; // the trial on show
let rhythm = null; // of the latest sample, if it was learned or scored
let session = newSession();
let queue = Promise.resolve();

function newSession() {
  return { id: String(Math.random()), states: [] }; // {state, typist} after each watched sample, the latest first
}

async function call(method, path, value, query = {}) {
  const body = value && JSON.stringify({ [exercise]: value });
  const address = `${path}?${new URLSearchParams({ exercise, ...query })}`;
  const reply = await fetch(address, { method, body, headers: { "Content-Type": "application/json" } });
  if (!reply.ok) throw new Error(`${method} ${path}: ${reply.status}`);
  return reply.json();
}

// One at a time: a quick typist can finish the next line while the network is still in training.
function act(action) {
  queue = queue
    .then(action)
    .catch(() => hint(NO_ANSWER))
    .then(show);
}

// What is shown of one sample must never be taken for the next one's, whatever becomes of that.
function send(path, value) {
  latest = rhythm = null;
  return call("POST", path, value);
}

async function learn(value) {
  progress = await send("learn", value);
  if (progress.skipped) hint(UNUSED[progress.skipped]);
  else rhythm = progress.rhythm;
}

async function judge(value) {
  const trial = { ...(await send("judge", value)), typist, value };
  if (trial.verdict.score === null) return hint(UNUSED[trial.verdict.reason]);
  [latest, rhythm, trials] = [trial, trial.rhythm, [trial, ...trials].slice(0, HISTORY)];
}

async function watch(value) {
  const { state } = await call("POST", "watch", value, { session: session.id });
  session.states.unshift({ state, typist });
}

async function startOver() {
  progress = await call("DELETE", "progress");
  [typist, trials, latest, rhythm, session] = ["owner", [], null, null, newSession()];
}

function show() {
  const step = progress.needed ? "teach" : typist;
  [$("heading").textContent, $("advice").textContent] = STEPS[step];
  for (const name in STEPS) {
    $(`step-${name}`).ariaCurrent = name === step ? "step" : null;
    $(`step-${name}`).disabled = step === "teach" || name === "teach";
  }
  const [watched] = session.states;
  $("enrolment").hidden = Boolean(latest || watched);
  $("verdict").hidden = !latest;
  $("session").hidden = !watched;
  if (latest) showVerdict(latest);
  else if (watched) showState(watched);
  else showEnrolment(progress);
  fill($("history"), trials.map(badge), session.states.slice(0, HISTORY).map(stateBadge));
  $("rhythm").hidden = !progress.text;
  if (progress.text) draw({ ...progress, phrase: progress.text, rhythm });
}

function showEnrolment({ learned, needed }) {
  $("count").textContent = needed ? `${learned} of ${learned + needed} ${noun}s` : "Enrolled";
  const pips = Array.from({ length: learned + needed }, (_, at) => el("span", { class: at < learned && "done" }));
  fill($("pips"), pips);
  $("enrolment-note").textContent = enrolmentNote(progress, noun);
}

function showState({ state }) {
  [$("session").className, $("state").textContent, $("state-note").textContent] = STATES[state];
  $("new-session").hidden = state !== "stranger";
}

function showVerdict({ verdict, typist }) {
  const accepted = verdict.decision === "accept";
  $("verdict").className = verdict.decision;
  $("decision").textContent = accepted ? "Accepted" : "Rejected";
  const [scored, needed] = scoreAndThreshold(verdict);
  $("score").textContent = `score ${scored}`;
  $("threshold").textContent = `threshold ${needed}`;
  $("gauge").style.setProperty("--threshold", 1 / GAUGE_THRESHOLDS);
  $("gauge").style.setProperty("--score", Math.min(1, verdict.score / verdict.threshold / GAUGE_THRESHOLDS));
  $("meaning").textContent = MEANING[typist][verdict.decision];
  $("learn").hidden = accepted || typist !== "owner";
}

function badge({ verdict, typist }) {
  const mark = verdict.decision === "accept" ? "✓" : "✗";
  return el("li", { class: `badge ${verdict.decision}` }, `${mark} ${TYPISTS[typist]} ${score(verdict.score)}`);
}

function stateBadge({ state, typist }) {
  const [tone, name] = STATES[state];
  return el("li", { class: `badge ${tone}` }, `${TYPISTS[typist]}: ${name.toLowerCase()}`);
}

function onClick(id, action) {
  $(id).addEventListener("click", () => {
    field.clear();
    hint("");
    act(action);
  });
}

const tryOut = exercise === "watching" ? watch : judge;
const field = ENTRIES[exercise]($("entry"), progress.text, {
  onSample: (value) => act(() => (progress.needed ? learn(value) : tryOut(value))),
  onHint: hint,
});
for (const name in TYPISTS) onClick(`step-${name}`, () => (typist = name));
onClick("learn", () => latest && learn(latest.value));
$("start-over").addEventListener("click", () => (progress.learned ? $("question").showModal() : field.clear()));
$("question").addEventListener("close", () => field.focus());
onClick("erase", startOver);
onClick("new-session", () => ([typist, session] = ["owner", newSession()]));
$(`try-${exercise}`).ariaCurrent = "page";
$("tour").hidden = !["127.0.0.1", "localhost"].includes(location.hostname); // elsewhere it would need HTTPS
document.body.dataset.exercise = exercise;
show();
