// An on-screen PIN pad. The PIN goes to your site, and a sample for ownhand holds only times and offsets.
//
//   pinPad(document.querySelector("#pin"), { onComplete: (pin, events) => … });

/** @typedef {{down: number, up?: number, x?: number, y?: number, edited?: boolean}} Tap Times are milliseconds. */

const LETTERS = { 2: "ABC", 3: "DEF", 4: "GHI", 5: "JKL", 6: "MNO", 7: "PQRS", 8: "TUV", 9: "WXYZ" };
const COLUMNS = 3;
const CLICK_MS = 500; // A click this soon after a pointer event is that pointer's own.

// The keys have the same size on every screen that is 288 px wide or more, so that a finger's habits carry over.
// Each takes touches in its whole cell, though only a circle is drawn.
const STYLE = `
  :host { display: block; width: 288px; max-width: 100%; margin-inline: auto; user-select: none; -webkit-user-select: none; }
  [role="group"] { border-radius: 16px; outline-offset: 2px; container-type: inline-size; }
  .dots { display: flex; flex-wrap: wrap; justify-content: center; gap: 8px 4.5cqi; padding: 14px 0 22px; }
  .dots i { box-sizing: border-box; width: 13px; height: 13px; border: 1.5px solid; border-radius: 50%; }
  .dots .filled { background: currentColor; forced-color-adjust: preserve-parent-color; }
  [role="status"] { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%); }
  .keys {
    display: grid; grid-template-columns: repeat(${COLUMNS}, 1fr); direction: ltr;
    touch-action: none; -webkit-touch-callout: none; -webkit-tap-highlight-color: transparent;
  }
  button {
    display: grid; place-items: center; aspect-ratio: 8 / 7; padding: 0; border: 0; outline: 0;
    background: none; color: inherit; font: 11cqi / 1 system-ui, sans-serif; cursor: pointer;
  }
  button span {
    display: grid; place-content: center; gap: 1px; width: 25cqi; aspect-ratio: 1; border-radius: 50%;
    background: color-mix(in srgb, currentColor 9%, transparent); transition: background 0.25s;
  }
  small { height: 1em; font-size: 3.3cqi; font-weight: 600; letter-spacing: 0.14em; opacity: 0.7; }
  [value="0"] { grid-column: 2; }
  [value="0"] small { display: none; }
  [value="Backspace"] span { background: none; }
  svg { width: 10cqi; fill: none; stroke: currentColor; stroke-width: 1.6; stroke-linejoin: round; stroke-linecap: round; }
  .down span { background: color-mix(in srgb, currentColor 30%, transparent); transition: none; }
  button:focus-visible span { outline: 2px solid; outline-offset: 2px; }
  @media (forced-colors: active) { button span { border: 1px solid; } }
`;

/**
 * Add a PIN pad to `container`. It draws in the container's text colour.
 *
 * `onComplete` is called when the last of `length` digits is released, and `onChange` whenever the PIN changes.
 * Each event of `sample()` has `down` and `up`, and for a tap `x` and `y`: where it landed, from the centre of its
 * key, in hundredths of a key's width.
 *
 * @param {HTMLElement} container
 * @param {{
 *   length?: number,
 *   labels?: {pad?: string, erase?: string, progress?: (count: number, length: number) => string},
 *   onComplete?: (pin: string, events: Tap[]) => void,
 *   onChange?: () => void,
 * }} [options]
 * @returns {{value(): string, sample(): Tap[], focus(): void, reset(): void, stop(): void}}
 */
export function pinPad(container, { length = 6, labels = {}, onComplete = () => {}, onChange = () => {} } = {}) {
  if (!(Number.isInteger(length) && length >= 4)) throw new RangeError("length must be a whole number, 4 or more");
  const { pad = "PIN pad", erase = "Delete", progress = (count) => `${count} of ${length} digits` } = labels;
  const dots = Array.from({ length }, () => make("i"));
  const status = make("span", { role: "status" });
  const keys = make("div", { class: "keys" }, ...[..."1234567890"].map(digitKey), eraseKey(erase));
  const display = make("div", { class: "dots", part: "dots", "aria-hidden": true }, ...dots);
  const group = make("div", { role: "group", "aria-label": pad, tabindex: 0 }, display, status, keys);
  const host = make("div", { class: "ownhand-pin-pad" });
  const style = new CSSStyleSheet(); // Not at import, which may happen on a server.
  style.replaceSync(STYLE);
  Object.assign(host.attachShadow({ mode: "open" }), { adoptedStyleSheets: [style] }).append(group);

  const held = new Map(); // {button, press} by pointer or physical key. Two thumbs can be down at once.
  let entered = []; // {digit, press}
  let isEdited = false; // Whether a digit was deleted since the last one was entered.
  let isReported = false;
  let pointerAt = -Infinity;

  function show() {
    dots.forEach((dot, at) => dot.classList.toggle("filled", at < entered.length));
    status.textContent = progress(entered.length, length);
  }

  function down(id, button, press) {
    held.get(id)?.button.classList.remove("down");
    held.set(id, { button, press });
    button.classList.add("down");
    if (button.value === "Backspace" && entered.pop()) [isEdited, isReported] = [entered.length > 0, false];
    else if (button.value !== "Backspace" && entered.length < length) {
      entered.push({ digit: button.value, press: Object.assign(press, isEdited && { edited: true }) });
      isEdited = false;
    } else return;
    show();
    onChange();
  }

  // Without a time, the release wasn't seen.
  function up(id, time) {
    if (!held.has(id)) return;
    held.get(id).press.up = time;
    held.get(id).button.classList.remove("down");
    held.delete(id);
    if (entered.length < length || held.size || isReported) return;
    isReported = true;
    onComplete(value(), sample());
  }

  function onPointerDown(event) {
    pointerAt = event.timeStamp;
    const button = event.target.closest("button");
    if (!button || event.button !== 0) return;
    button.setPointerCapture(event.pointerId);
    const { x, y, width, height } = button.getBoundingClientRect();
    // Whole pixels, and one unit for all keys: the fraction of a pixel at which a key lies would give the key away.
    const unit = keys.getBoundingClientRect().width / COLUMNS / 100;
    const offset = (pixels) => Math.round(Math.round(pixels) / unit) + 0;
    const place = { x: offset(event.clientX - x - width / 2), y: offset(event.clientY - y - height / 2) };
    down(event.pointerId, button, { down: event.timeStamp, ...place });
  }

  function onKeyDown(event) {
    pointerAt = -Infinity;
    const button = [...keys.children].find(({ value }) => value === event.key);
    if (!button || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    if (!event.repeat || event.key === "Backspace") down(event.code || event.key, button, { down: event.timeStamp });
  }

  // A screen reader, a switch or Enter presses a key without a pointer. That enters the digit, but has no rhythm.
  function onClick({ target, timeStamp }) {
    if (!target.closest("button") || timeStamp - pointerAt < CLICK_MS) return;
    down("click", target.closest("button"), { down: timeStamp });
    up("click");
  }

  const value = () => entered.map(({ digit }) => digit).join("");

  function sample() {
    const since = (time) => Math.round((time - entered[0].press.down) * 10) / 10;
    return entered.map(({ press: { down, up, ...rest } }) => ({
      down: since(down),
      ...(up !== undefined && { up: since(up) }),
      ...rest,
    }));
  }

  function reset() {
    [entered, isEdited, isReported] = [[], false, false];
    show();
  }

  keys.addEventListener("pointerdown", onPointerDown);
  keys.addEventListener("pointerup", ({ pointerId, timeStamp }) => up(pointerId, (pointerAt = timeStamp)));
  keys.addEventListener("pointercancel", ({ pointerId }) => up(pointerId));
  keys.addEventListener("click", onClick);
  keys.addEventListener("contextmenu", (event) => event.preventDefault()); // A finger that rests would open it.
  group.addEventListener("keydown", onKeyDown);
  group.addEventListener("keyup", ({ code, key, timeStamp }) => up(code || key, timeStamp));
  // A keyboard's key that is still down when the focus leaves is released elsewhere.
  host.addEventListener("blur", () => [...held.keys()].forEach((id) => typeof id === "string" && up(id)));
  show();
  container.append(host);
  return { value, sample, reset, focus: () => group.focus(), stop: () => host.remove() };
}

function digitKey(digit) {
  const face = make("span", { part: "key" }, digit, make("small", {}, LETTERS[digit] ?? ""));
  return make("button", { type: "button", value: digit, "aria-label": digit }, face);
}

function eraseKey(label) {
  const [icon, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  icon.setAttribute("viewBox", "0 0 24 24");
  icon.appendChild(path).setAttribute("d", "M8 5h14v14H8l-6-7zM11.5 9l6 6m0-6l-6 6");
  return make("button", { type: "button", value: "Backspace", "aria-label": label }, make("span", {}, icon));
}

function make(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const name in attributes) element.setAttribute(name, attributes[name]);
  element.append(...children);
  return element;
}
