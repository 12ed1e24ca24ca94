// Shows the view that the address names.

import { attempts } from "./attempts.js";
import { collections } from "./collections.js";
import { el, fill } from "./dom.js";
import { dropKey, heldKey } from "./key.js";
import { overview } from "./overview.js";
import { button, empty, failure, heading, link } from "./parts.js";
import { currentRoute, go, href } from "./route.js";
import { signIn } from "./sign-in.js";
import { user } from "./user.js";
import { users } from "./users.js";

const VIEWS = new Map(Object.entries({ collections, overview, users, attempts, user }));
const TABS = { overview: "Overview", users: "Users", attempts: "Attempts" };

const main = document.querySelector("main");
const signOut = document.querySelector("#sign-out");
let latest;

async function show(notice) {
  const route = (latest = currentRoute());
  const focusedId = document.activeElement.id;
  main.inert = true; // the old view's buttons must not act under the new address
  const content = await contentOf(route);
  if (route !== latest) return;
  fill(main, notice, content).inert = false;
  fill(document.querySelector(".top nav"), Boolean(heldKey() && route.collection) && tabs(route));
  signOut.hidden = !heldKey();

  const title = main.querySelector("h1");
  document.title = [title.textContent, route.view !== "overview" && route.collection, "ownhand"]
    .filter(Boolean)
    .join(" · ");
  const kept = focusedId && main.querySelector(`#${focusedId}`);
  if (!kept) scrollTo(0, 0);
  (kept || main.querySelector("#key") || title).focus({ preventScroll: true });
}

async function contentOf(route) {
  if (!heldKey()) return signIn();
  try {
    return await (VIEWS.get(route.view) ?? unknown)(route);
  } catch (error) {
    if (error.code !== "unauthorized") return trouble(error);
    dropKey();
    return signIn("The service no longer accepts that key. It may have been revoked.");
  }
}

function tabs({ collection, view }) {
  const current = view === "user" ? "users" : view;
  const tab = ([name, text]) =>
    el("a", { href: href(collection, name), "aria-current": name === current && "page" }, text);
  return [link(href(), "Collections"), el("b", {}, collection), Object.entries(TABS).map(tab)];
}

function trouble(error) {
  const ways = el(
    "div",
    { class: "row" },
    button("Try again", () => go()),
    link(href(), "All collections"),
  );
  return [heading("This page couldn't be shown"), failure(error), ways];
}

function unknown() {
  return [heading("No such page"), empty("The address may be cut short", link(href(), "See all collections"))];
}

signOut.addEventListener("click", () => {
  dropKey();
  go();
});
addEventListener("hashchange", () => show());
addEventListener("show", (event) => show(event.detail));
show();
