// What the page says.

export const STEPS = {
  teach: ["Teach it your rhythm", "Type the phrase at your everyday pace. There is no need to press Enter."],
  owner: ["Now try it", "Type it again, just as before. Then choose step 3 for a friend."],
  friend: ["Hand the keyboard to a friend", "The same words, other hands. The service isn't told who is typing."],
};

export const TYPISTS = { owner: "You", friend: "Friend" };

// Why a typing was neither learned nor scored, by the service's `reason`.
export const UNUSED = {
  no_timing: "That came without key timings, as from a paste or a phone. Please type it on a real keyboard.",
  poor_quality: "Corrections or pauses hid too much of the rhythm. No harm done: please type it again.",
  wrong_text: "The keys didn't spell the phrase. No harm done: please type it again.",
  automated: "That was too even for human hands, so it was turned away as a script.",
  replay: "That was a copy of an earlier typing, so it was turned away as a replay.",
};

export const NO_ANSWER = "The demo didn't answer. Is `ownhand demo` still running? If so, reload this page.";

export function enrolmentNote({ learned, needed }) {
  if (needed) return `After ${learned + needed} typings, a small neural network is trained to tell you from others.`;
  return `Your own network is trained on ${learned} typings. Its weights are your template.`;
}

export function meaning({ decision, score, threshold }, typist) {
  const odds = `By estimate, ${strangers(score)} would match this well. The threshold is 1 in ${oneIn(threshold)}.`;
  return `${odds} ${NEXT[typist][decision]}`;
}

const NEXT = {
  owner: { accept: "A real login would need no code.", reject: "It happens to owners too: try again." },
  friend: {
    accept: "Some friends do get through, which is why a password comes first.",
    reject: "A real login would now ask for a one-time code.",
  },
};

function strangers(score) {
  if (10 ** score < 2) return "most strangers";
  // With nobody else enrolled, finer odds than these would be false precision.
  return score > 3 ? "under 1 stranger in 1,000" : `1 stranger in ${oneIn(score)}`;
}

function oneIn(score) {
  return Math.round(10 ** score);
}
