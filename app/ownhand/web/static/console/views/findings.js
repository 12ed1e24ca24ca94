// What training found out about users, and what an operator can do about it.

import { el } from "../dom.js";
import { count, oneIn } from "../format.js";
import { badge, card, firstOf, notice, userLinks } from "../parts.js";
import { verbatim } from "../verbatim.js";

const SAME_PERSON =
  "They count as one person when thresholds are set, and each may pass as the others. Erase test accounts. " +
  "With a weak input, such as a short text, different people can look alike, so check before you act. " +
  "If the wrong person enrolled an account, have your back end reset it.";
const FITS_NOBODY =
  "They may be made up, or come from another model, sensor or column order. They aren't used to judge anyone else. " +
  "A few real people are just unusual, and need nothing. " +
  "Erase test data. If the source was wrong, correct it, then have your back end reset them and enrol them again.";
const OUT_OF_REACH =
  "The samples hold too little to tell this person from strangers, so expect rejects. " +
  "Use a longer text or more features, add an input, or choose a looser target.";

/** What a profile's state can say: its badge, whether it holds, and its explanation. */
const FINDINGS = [
  {
    label: "Target out of reach",
    holds: (profile) => profile.target_reachable === false,
    words: (_, { target_fmr }) => `The owner can't be expected to pass at ${oneIn(target_fmr)}. ${OUT_OF_REACH}`,
  },
  {
    label: "Looks like another user",
    holds: (profile) => profile.same_person_as.length > 0,
    words: ({ same_person_as }, { name }) => [
      "This looks like the same person as ",
      userLinks(name, same_person_as),
      `. ${SAME_PERSON}`,
    ],
  },
  {
    label: "Fits nobody",
    holds: (profile) => profile.fits_nobody,
    words: () => `These samples are unlike those of the other users. ${FITS_NOBODY}`,
  },
];

export function findingBadges({ profiles }) {
  return FINDINGS.filter(({ holds }) => Object.values(profiles).some(holds)).map(({ label }) => badge("retry", label));
}

export function findingNotices({ profiles }, collection) {
  const named = Object.entries(profiles);
  return named.map(([name, profile]) =>
    FINDINGS.filter(({ holds }) => holds(profile)).map(({ words }) =>
      notice("retry", named.length > 1 && ["Profile ", verbatim(name), ": "], words(profile, collection)),
    ),
  );
}

/** Give the overview's card, or nothing if all is well. */
export function findingsCard({ name, company: { same_person, fit_nobody } }) {
  const section = (title, advice, lists) =>
    el(
      "div",
      { class: "finding" },
      el("h3", {}, title),
      el(
        "ul",
        {},
        firstOf(lists, (ids) => userLinks(name, ids)).map((item) => el("li", {}, item)),
      ),
      el("p", { class: "soft" }, advice),
    );
  const sections = [
    same_person.length > 0 && section("Ids that look like one person", SAME_PERSON, same_person),
    fit_nobody.length > 0 &&
      section(`${count(fit_nobody.length, "user")} whose samples fit nobody else's`, FITS_NOBODY, [fit_nobody]),
  ];
  return sections.some(Boolean) && card("Users to look at", "Found while training their templates.", sections);
}
