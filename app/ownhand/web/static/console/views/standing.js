// Where a user stands: enrolment and lockout.

import { el } from "../dom.js";
import { count, duration } from "../format.js";
import { badge, notice } from "../parts.js";
import { findingBadges } from "./findings.js";

const isEnrolled = ({ profiles }) => Object.values(profiles).some(({ status }) => status === "enrolled");

export function badges(user) {
  const enrolment = isEnrolled(user) ? badge("accept", "Enrolled") : badge("enrolling", "Enrolling");
  return el("span", { class: "row" }, enrolment, lockoutBadge(user), findingBadges(user));
}

function lockoutBadge({ lockout: { state } }) {
  return state !== "open" && (state === "locked" ? badge("retry", "Locked") : badge("reject", "Disabled"));
}

export function standing(user, collection) {
  const { state, rejects, retry_after } = user.lockout;
  const streak = `${count(rejects, "reject")} in a row`;
  const remedy = "Unlock them once they have proved who they are in another way.";
  if (state === "disabled")
    return notice("reject", `Disabled after ${streak}. Every attempt is rejected unscored. ${remedy}`);
  if (state === "locked")
    return notice("retry", `Locked after ${streak}, for another ${duration(retry_after)}. ${remedy}`);
  if (!isEnrolled(user)) return notice("enrolling", "There is no template yet, so this user can't be verified.");
  if (!rejects || !collection.lockout) return null;
  const { after, disable_after } = collection.lockout;
  return notice(
    "retry",
    `Not locked now, but has ${streak}. Locks start at ${after}, and ${disable_after} disable the user.`,
  );
}
