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

export const MEANING = {
  owner: {
    accept: "That was like the rhythm that you enrolled. After the right password, a real login would need no code.",
    reject: "That wasn't close enough. It happens to owners too: try again, at your everyday pace.",
  },
  friend: {
    accept: "Close enough to pass. Some friends do get through, which is why a password always comes first.",
    reject: "The right words in another rhythm. A real login would now ask for a one-time code.",
  },
};
