// Showing callers' own text (user ids, profiles, references) so that two different texts look different.

import { el } from "./dom.js";

// What would be invisible or would reorder its neighbours: all blanks and controls but a single space between words.
const UNSEEN = /(^ | $| (?= )|(?! )[\p{Z}\p{Cc}\p{Cf}\p{Default_Ignorable_Code_Point}\u2800])/u;

export function verbatim(text) {
  const pieces = text.split(UNSEEN).map((piece, index) => (index % 2 ? codePoint(piece) : piece));
  return el("bdi", { class: "verbatim" }, pieces);
}

function codePoint(character) {
  const hex = character.codePointAt(0).toString(16).toUpperCase().padStart(4, "0");
  return el("span", { class: "unseen", title: "A blank or invisible character" }, `U+${hex}`);
}
