// The pieces that views are made of.

import { el } from "./dom.js";
import { number } from "./format.js";
import { go, href, hrefWith } from "./route.js";
import { verbatim } from "./verbatim.js";

const MOST_SHOWN = 10; // of a list that has no pages

export const link = (address, ...content) => el("a", { href: address }, content);
export const userLink = (collection, id) => link(href(collection, "user", { id }), verbatim(id));
export const badge = (tone, text) => el("span", { class: `badge ${tone}` }, text);
export const button = (text, onclick, attributes) => el("button", { type: "button", onclick, ...attributes }, text);
export const field = (label, control) => el("label", {}, label, control);

/** Show the first few items, and say how many more there are. */
export function firstOf(items, show) {
  const left = items.length - MOST_SHOWN;
  return [...items.slice(0, MOST_SHOWN).map(show), ...(left > 0 ? [`and ${number(left)} more`] : [])];
}

export function userLinks(collection, ids) {
  return firstOf(ids, (id) => userLink(collection, id)).map((item, at) => [at > 0 && ", ", item]);
}

export function heading(title, about, ...controls) {
  const text = el("div", {}, el("h1", { tabindex: -1 }, title), about && el("p", { class: "soft" }, about));
  return el("header", { class: "heading" }, text, el("div", { class: "row" }, controls));
}

export function card(title, about, ...content) {
  const head = el("header", {}, el("h2", {}, title), about && el("p", {}, el("small", {}, about)));
  return el("section", { class: "card stack" }, head, content);
}

export function notice(tone, ...content) {
  return el("p", { class: `notice ${tone}`, role: tone === "reject" ? "alert" : "status" }, content);
}

export const causeOf = (error) => [error.message, error.requestId && el("small", {}, ` Request ${error.requestId}`)];
export const failure = (error) => notice("reject", causeOf(error));

/** Give what `show` makes of a list, or why there is none, so that the form above it stays to be corrected. */
export function listOrFailure(loading, show) {
  return loading.then(show, (error) => {
    if (error.code === "unauthorized") throw error;
    return failure(error);
  });
}

export function empty(title, ...advice) {
  return el("div", { class: "card empty" }, el("h2", {}, title), el("p", { class: "soft" }, advice));
}

/** `pairs` maps a label to its value. Those without a value are left out. */
export function facts(pairs) {
  const given = Object.entries(pairs).filter(([, value]) => value);
  return el(
    "dl",
    { class: "facts" },
    given.map(([label, value]) => [el("dt", {}, label), el("dd", {}, value)]),
  );
}

export function tile(tone, address, title, figure, note) {
  const content = [el("span", {}, title), el("b", {}, figure), el("small", {}, note)];
  return el("a", { class: `card tile ${tone}`, href: address }, content);
}

/** Each row is `{label, size, tone}`, and may have an `address`. Its bar is drawn against the largest. */
export function ranking(rows) {
  const largest = Math.max(...rows.map(({ size }) => size));
  const row = ({ label, size, tone, address }) =>
    el(
      address ? "a" : "div",
      { class: tone, href: address },
      el("span", {}, label),
      el("b", {}, number(size)),
      el("i", { class: "mark", style: { width: `${(100 * size) / largest}%` } }),
    );
  return el("div", { class: "ranking" }, rows.map(row));
}

/** `columns` maps a title to what gives its cell. In a narrow window, `data-title` labels each cell. */
export function table(items, columns) {
  const titles = Object.keys(columns);
  const row = (item) =>
    el(
      "tr",
      {},
      titles.map((title) => el("td", { "data-title": title }, columns[title](item))),
    );
  const head = el(
    "tr",
    {},
    titles.map((title) => el("th", { scope: "col" }, title)),
  );
  return el("table", {}, el("thead", {}, head), el("tbody", {}, items.map(row)));
}

export function pager(route, page) {
  const to = (cursor, text) => el("a", { class: "button", href: hrefWith(route, { cursor }) }, text);
  const links = [route.query.cursor && to(null, "First page"), page.next_cursor && to(page.next_cursor, "Next page")];
  return links.some(Boolean) && el("nav", { class: "row pager", "aria-label": "Pages" }, links);
}

/** `queryOf` turns the form's values into the view's new query. */
export function searchForm({ collection, view }, queryOf, ...controls) {
  const onsubmit = (event) => {
    event.preventDefault();
    go(href(collection, view, queryOf(Object.fromEntries(new FormData(event.target)))));
  };
  return el("form", { class: "search", role: "search", onsubmit }, controls);
}

/** The id lets the field keep the focus when its view is shown again. */
export function input(name, value, attributes) {
  const exact = { autocomplete: "off", autocapitalize: "off", spellcheck: "false" };
  return el("input", { id: name, name, value, ...exact, ...attributes });
}
