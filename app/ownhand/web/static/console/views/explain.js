// Decisions in plain words: what happened, why, and what to do.

import { moment, oddsOf, oneIn, score, scoreAndThreshold, thresholdOf } from "../format.js";

// A miss by less than this, a factor of 3 in the odds, is called narrow. It only chooses the wording.
const NARROW = 0.5;
// The score from which a new device may borrow.
const BORROWING = 1;

const OTHER_FACTOR = "Have them prove who they are with another factor.";
const CONFIRM = "If your back end then confirms the attempt within 15 minutes, the template learns from it.";

export const DECISIONS = { accept: "Accepted", reject: "Rejected", retry: "Retry", enrolling: "Enrolling" };

// `next` says how to get the user in, and is left out once the attempt is confirmed. `cure` says how to remove the cause.
export const REASONS = {
  mismatch: {
    decision: "reject",
    label: "Didn't match",
    why: "It may be someone else, or the user on another device, hurt or in a hurry.",
    next: `${OTHER_FACTOR} ${CONFIRM}`,
    cure: "If it keeps happening on one device, give that device a profile of its own.",
  },
  replay: {
    decision: "reject",
    label: "Copy of an earlier sample",
    why: "It was nearly identical to an enrolment sample or a recent attempt. People aren't that exact.",
    next: OTHER_FACTOR,
    cure:
      "Check whether it was sent twice, as by a double click, without one Idempotency-Key for both. " +
      "If not, treat the recording as stolen.",
  },
  automated: {
    decision: "reject",
    label: "Looked like a script",
    why: "A program seems to have made the sample.",
    next: OTHER_FACTOR,
    cure: "Unless a password manager or assistive tool types for them, treat it as an attack.",
  },
  takeover: {
    decision: "reject",
    label: "Session taken over",
    why:
      "The samples of a watched session stopped looking like the user's, or were copies or a script's. " +
      "The reference is the session's id.",
    next: `End that session, or pause it. ${OTHER_FACTOR} Confirming clears the flag, and learns nothing.`,
    cure: "If it was the user on another keyboard, watch that device under a profile of its own.",
  },
  locked: {
    decision: "reject",
    label: "User was locked",
    why: "The rejects just before it had locked the user for a while, so the sample wasn't scored.",
    next: "Have them wait for the lock to end, or unlock them once they have proved who they are in another way.",
  },
  disabled: {
    decision: "reject",
    label: "User was disabled",
    why: "Too many rejects in a row had disabled the user, so the sample wasn't scored. Waiting doesn't end that.",
    next: `${OTHER_FACTOR} Then unlock them.`,
  },
  wrong_text: {
    decision: "retry",
    label: "Wrong text",
    why: "What was typed wasn't the expected text.",
    next: "Have them type it again.",
    cure:
      "If their password has changed, confirm each such attempt: a few in a row replace the old template. " +
      "Resetting that input has the same effect at once.",
  },
  too_short: {
    decision: "retry",
    label: "Too short",
    why: "There were too few keys to show a rhythm, or a signature was only a dot or a line.",
    next: "Have them type more, or sign in full.",
    cure: "If the text is always this short, they will need another factor every time.",
  },
  poor_quality: {
    decision: "retry",
    label: "Poor quality",
    why: "The sample was too unclear to compare.",
    next: "Have them try again.",
    cure: "It takes typing without pauses or corrections, or a clean finger flat on the reader.",
  },
  no_timing: {
    decision: "retry",
    label: "Not typed by hand",
    why: "The sample had no timings to compare.",
    next: `Asking again in the same way won't help. ${OTHER_FACTOR}`,
    cure:
      "Whoever pastes or uses autofill will need another factor every time. " +
      "On phones, offer a PIN pad or a signature. If everyone is affected, check your page.",
  },
};

const WITHOUT_REASON = {
  accept: { label: "Matched" },
  enrolling: {
    label: "No template yet",
    why: "This profile had too few samples for a template, so nothing was judged.",
    next:
      `${OTHER_FACTOR} Enrolment advances only when your back end enrols samples, or confirms an attempt made with ` +
      "auto. Until there is a template, verify is refused as not_enrolled.",
  },
};

const THEN_BORROWS = `${OTHER_FACTOR} If your back end then confirms the attempt, this profile borrows from that one.`;
const NEW_DEVICE = {
  like: {
    label: "New device, like the owner",
    why: "A new profile is never accepted unconfirmed, however well it scores.",
    next: THEN_BORROWS,
  },
  near: {
    label: "New device, near the owner",
    why: "It missed the threshold, so it counted toward a lockout. That is common for an owner on another keyboard.",
    next: THEN_BORROWS,
  },
  unlike: {
    label: "New device, unlike the owner",
    why: "That is a clear miss, so it counted toward a lockout. It may be someone else, or a very different keyboard.",
    next: `${OTHER_FACTOR} If your back end then confirms the attempt, this profile enrols from its own samples.`,
  },
};

const isOnNewDevice = ({ decision, score }) => decision === "enrolling" && score !== null;

function entryOf(attempt) {
  if (isOnNewDevice(attempt)) return NEW_DEVICE[attempt.score < BORROWING ? "unlike" : attempt.reason ? "near" : "like"];
  return REASONS[attempt.reason] ?? WITHOUT_REASON[attempt.decision];
}

const isMismatchOf = ({ decision, reason }) => decision === "reject" && reason === "mismatch";

export function summaryOf(attempt) {
  return isMismatchOf(attempt) && attempt.threshold - attempt.score < NARROW ? "Narrowly missed" : entryOf(attempt).label;
}

/** `profile` is the state of the attempt's profile today, if it still exists. */
export function explain(attempt, collection, profile) {
  const { why, next, cure } = entryOf(attempt);
  const isMismatch = isMismatchOf(attempt);
  const todays = thresholdOf(collection.target_fmr);
  const sentences = [
    attempt.score !== null && scoreInWords(attempt),
    why,
    attempt.decision === "enrolling" && attempt.reason && !isOnNewDevice(attempt) && "The profile had no template yet.",
    attempt.decision === "retry" && "It didn't count toward a lockout.",
    isMismatch &&
      attempt.score >= todays &&
      `Today's threshold is only ${score(todays)}: the caller asked for a stricter one, or the target has changed.`,
    isMismatch && !attempt.calibrated && `${whyUncalibrated(collection)}, so the score erred on the strict side.`,
    isMismatch && profile?.template_version > attempt.template_version && "The template has been trained again since.",
  ];
  const advice = attempt.confirmed_at ? [cure ?? "Nothing.", confirmedInWords(attempt)] : [next, cure];
  return { why: paragraph(sentences), advice: paragraph(advice) };
}

const paragraph = (sentences) => sentences.filter(Boolean).join(" ");

function whyUncalibrated({ inputs }) {
  if (Object.values(inputs).some(({ kind }) => kind === "signature"))
    return "A signature's threshold is set against simulated forgers, with no real ones to check it on";
  return Object.values(inputs).some(({ kind, phrase }) => kind === "keystroke" && !phrase)
    ? "Each user types a text of their own, and nobody else's typing of it is there to check the threshold on"
    : "Too few distinct, comparable people were enrolled to vouch for the threshold";
}

function confirmedInWords({ confirmed_at }) {
  return `Another factor proved it was the user on ${moment(confirmed_at)}, which cleared any lockout.`;
}

function scoreInWords(attempt) {
  const [reached, needed] = scoreAndThreshold(attempt);
  if (isOnNewDevice(attempt)) return `The sample scored ${reached} on another of the user's profiles.`;
  const scored = `The sample scored ${reached} and needed ${needed}.`;
  if (attempt.decision === "accept") return scored;
  const rivals = attempt.score < thresholdOf(0.5) ? "Most strangers" : `About ${oddsOf(attempt.score)} strangers`;
  return `${scored} ${rivals} would do as well, and the target was ${oneIn(10 ** -attempt.threshold)}.`;
}
