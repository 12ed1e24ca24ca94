// Unlocking, resetting and erasing a user.

import { eraseUser, isAddressable, resetUser, unlockUser } from "../api.js";
import { el, fill } from "../dom.js";
import { report } from "../messages.js";
import { button, causeOf, notice, userLink } from "../parts.js";
import { go, href } from "../route.js";
import { verbatim } from "../verbatim.js";

/** Give the buttons, what goes below them (the question before a loss), and the way to reset one input. */
export function actions(collection, { user, lockout }) {
  if (!isAddressable(user)) return { asides: outOfReach(collection, user) };

  // The operator may have moved on by the time that the service answers. They are told, but not pulled back.
  async function act(call, verb, done, next) {
    const address = location.hash;
    buttons.disabled = true;
    try {
      await call(collection, user);
      if (location.hash === address) go(next, notice("accept", `${done} `, verbatim(user), "."));
      else report("accept", `${done} `, verbatim(user), ` in ${collection}.`);
    } catch (error) {
      const doubt = error.code === "unreachable" && " It may still have been done: open their page again to see.";
      report("reject", `Couldn't ${verb} `, userLink(collection, user), ` in ${collection}. `, causeOf(error), doubt);
      buttons.disabled = false;
    }
  }

  const dialog = el("dialog", { class: "card stack", "aria-labelledby": "question" });
  const erase = () =>
    ask(
      dialog,
      ["Erase ", verbatim(user), ` from ${collection}?`],
      "Their templates, samples and attempts are deleted for good. They would have to enrol again.",
      "Erase for good",
      () => act(eraseUser, "erase", "Erased", href(collection, "users")),
    );
  const resetInput = (profile, input) =>
    ask(
      dialog,
      [`Reset ${input} in the profile `, verbatim(profile), "?"],
      "Its samples are deleted for good, and it has to be enrolled again. Their other inputs and profiles stay.",
      "Reset for good",
      () => act((...whose) => resetUser(...whose, { profile, input }), `reset ${input} of`, `Reset ${input} of`),
    );
  const buttons = el(
    "fieldset",
    { class: "row" },
    lockout.rejects + lockout.watch_misses > 0 && button("Unlock", () => act(unlockUser, "unlock", "Unlocked"), { class: "primary" }),
    button("Erase…", erase, { class: "danger" }),
  );
  return { buttons, asides: dialog, resetInput };
}

function ask(dialog, question, consequence, answer, action) {
  const confirm = () => {
    dialog.close();
    action();
  };
  fill(
    dialog,
    el("h2", { id: "question" }, question),
    el("p", {}, consequence),
    // Cancel comes first, and so has the focus.
    el(
      "div",
      { class: "row" },
      button("Cancel", () => dialog.close()),
      button(answer, confirm, { class: "primary danger" }),
    ),
  ).showModal();
}

function outOfReach(collection, user) {
  const path = `/v1/collections/${collection}/users/${user.replaceAll(".", "%2E")}`;
  return notice(
    "retry",
    "A browser would read this id as a step in a path, so the console can't unlock or erase this user. ",
    "With curl --path-as-is, call ",
    el("code", {}, `POST ${path}/unlock`),
    " or ",
    el("code", {}, `DELETE ${path}`),
    ".",
  );
}
