// Records the rhythm of typing, as samples for ownhand. Your back end passes them on to the service.
//
//   recordForm(form); // A whole form, which then has one more field when it is sent: `typing`.
//   record(field).sample(); // One field.
//   watch(element, (events) => …); // Text as it is typed.
//
// Sites copy this one file, so it imports nothing.

/** @typedef {{down: number, up?: number, key?: string, zone?: Zone, edited?: boolean}} Press Times are milliseconds. */
/** @typedef {`${"left" | "right"}${1 | 2 | 3 | 4 | 5}` | "space" | "shift" | "backspace" | "command" | "other"} Zone */

const MODES = ["secret", "phrase", "free_text"];
const MAX_EVENTS = 2000;
const ROLL_MS = 100; // A key this near its neighbour was pressed in the same movement.
const TYPING = /^insert(Text|LineBreak|CompositionText|FromComposition)$/;
// Keys that help to type the next character, and so don't break the flow.
const HELPERS = /^(Shift|CapsLock|Alt|AltGraph|Control|Dead|Process)$/;
const TEXT_FIELDS = ["text", "email", "tel", "password"];

const isPassword = (field) => field.type === "password" || /password/.test(field.getAttribute("autocomplete"));
const holdsSecret = (node) => node.matches?.('.ownhand-pin-pad, [autocomplete*="one-time-code" i], [autocomplete*="cc-" i]');
const isSameLetter = (one, other) => Boolean(one) && one.toUpperCase() === other?.toUpperCase();

/**
 * Start recording an input or textarea.
 *
 * `mode` is "secret" for each user's own text (no key is ever given out), "phrase" for a shared phrase, or
 * "free_text". A field that has been seen to be a password is recorded as "secret" whatever the mode.
 * In "free_text" mode, each `sample()` gives the presses since the one before.
 *
 * @param {HTMLInputElement | HTMLTextAreaElement} field
 * @param {{mode?: "secret" | "phrase" | "free_text"}} [options]
 * @returns {{sample(): Press[], reset(): void, stop(): void}}
 */
export function record(field, { mode = "secret" } = {}) {
  if (!MODES.includes(mode)) throw new TypeError(`mode must be one of ${MODES.join(", ")}`);

  const held = new Map(); // Presses that await their release, by physical key.
  let text; // The field's characters as last seen.
  let typedBy; // For each of them: {press}, and if a key typed it, `follows`: the entry typed just before.
  let latest; // The entry typed last, until something breaks the flow.
  let pending; // The press that is about to type.
  let pendingKey; // Its key.
  let capsLock; // When Caps Lock was last pressed.
  let enter; // The Enter that followed the text.
  let log; // For free text, every press since the last sample.

  function reset() {
    text = [...field.value];
    typedBy = text.map(() => ({ press: { down: performance.now() } }));
    latest = pending = enter = null;
    log = [];
    guardSecret();
  }

  function guardSecret() {
    if (isPassword(field)) mode = "secret";
  }

  function onKeyDown(event) {
    catchUp();
    const { key, timeStamp: down } = event;
    const id = event.code || key;
    pending = null;
    if (event.repeat) {
      if (!HELPERS.test(key)) held.delete(id); // Leaning on a key isn't rhythm.
      return;
    }
    if (key === "CapsLock") capsLock = down;
    [pending, pendingKey] = [{ down }, key];
    // Phones send "Unidentified", with a release that they make up.
    if (key && key !== "Unidentified") held.set(id, pending);
    if (mode === "free_text") log.push(Object.assign(pending, { key: key || "Unidentified" }));
    if (key === "Enter" && !event.isComposing) enter = { press: pending, follows: latest, capsLock };
    else if (/^[A-Z]\w+$/.test(key) && !HELPERS.test(key) && !event.isComposing) latest = null;
  }

  function onKeyUp(event) {
    const id = event.code || event.key;
    if (held.has(id)) held.get(id).up = event.timeStamp;
    held.delete(id);
  }

  function onInput({ inputType, data, timeStamp }) {
    if (!inputType) return catchUp(); // A script made the event.
    guardSecret();
    const typed = TYPING.test(inputType);
    const composing = /Composition/.test(inputType);
    const { start, removed, added } = change(typed && !composing ? [...(data ?? "")].length : 0);
    // With all the old text gone, a new sample starts.
    if (removed && removed === typedBy.length && !composing) log = log.filter((press) => typed && press === pending);

    // A composition rewrites what its earlier keys typed, so their presses pass to the new characters.
    const presses = composing ? typedBy.slice(start, start + removed).map((entry) => entry.press) : [];
    if (typed && pending) presses.push(pending);
    if (removed) latest = composing ? typedBy[start - 1] : null;
    const entries = added.map((character, at) => {
      const press = presses[presses.length - added.length + at];
      return press ? pressed(character, press) : untimed(timeStamp, typed);
    });
    replace(start, removed, entries);
    if (added.length || removed) enter = null;
    pending = null;
  }

  // Follow a change that a script made, with or without an event. Pages upper-case a text or space it out as it is
  // typed, so a character that is still there, in whichever case, keeps its press.
  function catchUp() {
    guardSecret();
    if (field.value === text.join("")) return;
    if (!field.value) return reset();
    const { start, removed, added } = change(0);
    const earlier = typedBy.slice(start, start + removed).filter((entry) => entry.isTimed);
    // A page may also cancel a key, and insert the character itself.
    if (pending && isSameLetter(added.at(-1), pendingKey)) earlier.push(pressed(pendingKey, pending));
    let next = 0;
    const entries = added.map((character) =>
      isSameLetter(character, earlier[next]?.character) ? earlier[next++] : untimed(performance.now()),
    );
    replace(start, removed, entries);
    pending = null;
  }

  function pressed(character, press) {
    return (latest = { character, press, follows: latest, capsLock, isTimed: true });
  }

  function untimed(down, typed) {
    if (!typed && mode === "free_text") log.push({ key: "Unidentified", down });
    latest = null;
    return { press: { down } };
  }

  function replace(start, removed, entries) {
    typedBy = typedBy.slice(0, start).concat(entries, typedBy.slice(start + removed));
  }

  // Find the stretch of the text that has changed, given how many characters are known to be new.
  function change(fresh) {
    const [old, now] = [text, (text = [...field.value])];
    const most = Math.min(old.length, now.length - fresh);
    // Only the caret can tell which of two equal letters is the new one. E-mail fields don't reveal it.
    const afterCaret = field.selectionEnd === null ? 0 : [...field.value.slice(field.selectionEnd)].length;
    let [start, end] = [0, 0];
    while (end < Math.min(most, afterCaret) && old.at(-1 - end) === now.at(-1 - end)) end++;
    while (start + end < most && old[start] === now[start]) start++;
    while (start + end < most && old.at(-1 - end) === now.at(-1 - end)) end++;
    return { start, removed: old.length - start - end, added: now.slice(start, now.length - end) };
  }

  function aligned() {
    const entries = mode === "phrase" && enter ? [...typedBy, enter] : typedBy;
    let skipped = 0;
    return entries.map(({ press, follows, capsLock }, at) => {
      // Caps Lock takes a keystroke's time, where the same user's Shift takes none, so that step is left out.
      const step = Math.min(capsLock - follows?.press.down, press.down - capsLock);
      if (step > ROLL_MS) skipped += Math.min(step, 2 * (step - ROLL_MS));
      return {
        ...(mode === "phrase" && { key: (text[at] ?? "\n").replace("\n", "Enter") }),
        down: press.down - skipped,
        up: press.up && press.up - skipped,
        ...(at > 0 && follows !== entries[at - 1] && { edited: true }),
      };
    });
  }

  function sample() {
    catchUp();
    const events = (mode === "free_text" ? log : aligned()).slice(-MAX_EVENTS);
    log = []; // Presses that were sent again would be a replay.
    return fromZero(events);
  }

  const listening = new AbortController();
  const options = { signal: listening.signal, capture: true };
  field.addEventListener("keydown", onKeyDown, options);
  field.addEventListener("beforeinput", catchUp, options);
  field.addEventListener("input", onInput, options);
  field.addEventListener("blur", () => (latest = pending = null), options);
  // A key that is still down when the focus moves on is released elsewhere.
  field.ownerDocument.addEventListener("keyup", onKeyUp, options);
  reset();
  return { sample, reset, stop: () => listening.abort() };
}

/**
 * Start recording every named text, e-mail, telephone and password field of a form. No key is ever given out.
 *
 * `sample()` gives each field's events by its name, and `[]` for a field that was filled in any other way than by
 * typing. The form's data gains the same as JSON under `name`, when it is sent or given to `new FormData()`.
 *
 * @param {HTMLFormElement} form
 * @param {{name?: string}} [options]
 * @returns {{sample(): Record<string, Press[]>, reset(): void, stop(): void}}
 */
export function recordForm(form, { name = "typing" } = {}) {
  const recorders = new Map(); // By field.
  let submitted; // The sample and the texts at the first submit, so that a second click or Enter sends the same.

  const fields = () => [...form.elements].filter((field) => field.name && TEXT_FIELDS.includes(field.type));
  const texts = () => JSON.stringify(fields().map((field) => field.value));

  function attach() {
    for (const field of fields()) if (!recorders.has(field)) recorders.set(field, record(field));
  }

  function eventsOf(field) {
    const events = recorders.get(field)?.sample() ?? [];
    return events.some((event) => "up" in event) ? events : [];
  }

  function sample() {
    if (submitted?.texts === texts()) return submitted.sample;
    return Object.fromEntries(fields().map((field) => [field.name, eventsOf(field)]));
  }

  const listening = new AbortController();
  const options = { signal: listening.signal, capture: true };
  form.addEventListener("focusin", attach, options); // A form may add its password field in a second step.
  form.addEventListener("input", () => (submitted = null), options);
  form.addEventListener("submit", () => (submitted = { sample: sample(), texts: texts() }), options);
  form.addEventListener("formdata", ({ formData }) => formData.set(name, JSON.stringify(sample())), options);
  attach();
  return {
    sample,
    reset() {
      submitted = null;
      recorders.forEach((recorder) => recorder.reset());
    },
    stop() {
      listening.abort();
      recorders.forEach((recorder) => recorder.stop());
    },
  };
}

const FEWEST_KEYS = 12; // The service judges no less.
const LATE_KEYS = 5; // A release that hasn't come after this many more presses isn't waited for.

/**
 * Hand over what is typed anywhere within `element`, in samples of `keys` presses, as free text for `watch`.
 *
 * Each event has the `zone` of its key, or with `letters` the key itself. Digits all have the zone `other`, since a zone
 * each would spell out a number. Passwords, one-time codes, card details and the PIN pad are left out.
 * `flush()` hands over the presses that are still short of a sample, if there are enough to judge.
 *
 * @param {Element | Document} element
 * @param {(events: Press[]) => void} onSample
 * @param {{keys?: number, letters?: boolean}} [options]
 * @returns {{flush(): void, reset(): void, stop(): void}}
 */
export function watch(element, onSample, { keys = 50, letters = false } = {}) {
  if (!(Number.isInteger(keys) && keys >= FEWEST_KEYS && keys <= MAX_EVENTS))
    throw new RangeError(`keys must be a whole number from ${FEWEST_KEYS} to ${MAX_EVENTS}`);

  const held = new Map(); // Presses that await their release, by physical key.
  const secrets = new WeakSet(); // Fields that have been passwords, which a page may since have made visible.
  const log = [];

  function noteSecrets() {
    for (const field of [element, ...element.querySelectorAll("input")])
      if (field.localName === "input" && isPassword(field)) secrets.add(field);
  }

  function onKeyDown(event) {
    const { key, code, repeat, timeStamp: down } = event;
    const [field] = event.composedPath();
    if (isPassword(field)) secrets.add(field);
    if (secrets.has(field) || event.composedPath().some(holdsSecret) || !key || key === "Unidentified") return;
    if (!repeat) {
      log.push(letters ? { key, down } : { zone: /^\p{Nd}$/u.test(key) ? "other" : zoneOf(key), down });
      held.set(code || key, log.at(-1));
    } else if (!HELPERS.test(key)) held.delete(code || key); // Leaning on a key isn't rhythm.
    handOver();
  }

  function onKeyUp({ key, code, timeStamp }) {
    if (held.has(code || key)) held.get(code || key).up = timeStamp;
    held.delete(code || key);
    handOver();
  }

  function handOver() {
    if (log.length < keys) return;
    const isReleased = log.slice(0, keys).every((press) => "up" in press);
    if (isReleased || log.length >= keys + LATE_KEYS) onSample(fromZero(log.splice(0, keys)));
  }

  const listening = new AbortController();
  const options = { signal: listening.signal, capture: true };
  const page = element.ownerDocument ?? element;
  element.addEventListener("keydown", onKeyDown, options);
  page.addEventListener("keyup", onKeyUp, options);
  // Before a click or a key can make a new password field visible.
  for (const type of ["pointerdown", "focusin"]) page.addEventListener(type, noteSecrets, options);
  noteSecrets();
  return {
    flush() {
      if (log.length >= FEWEST_KEYS) onSample(fromZero(log.splice(0, MAX_EVENTS)));
    },
    reset: () => void log.splice(0),
    stop: () => listening.abort(),
  };
}

// The same rule as the service's, in inputs/free_text/keyboard.py, so that zones and keys match one template.
const ZONES = Object.entries({
  left1: "1!qaz",
  left2: "2@wsx",
  left3: "3#edc",
  left4: "4$rfv",
  left5: "5%tgb",
  right1: "6^yhn",
  right2: "7&ujm",
  right3: "8*ik,<",
  right4: "9(ol",
  right5: "0)p.>;:/?'\"-_",
});
const ZONE_OF = new Map([
  ...ZONES.flatMap(([zone, keys]) => [...keys].map((key) => [key, zone])),
  ...Object.entries({ " ": "space", shift: "shift", backspace: "backspace", process: "other", "": "other" }),
]);
const LONGEST_LIGATURE = 4; // The most code points that one key types.

/**
 * Give the part of the keyboard that a `KeyboardEvent.key` is in.
 *
 * @param {string} key
 * @returns {Zone}
 */
export function zoneOf(key) {
  const lower = key.toLowerCase();
  if (ZONE_OF.has(lower)) return ZONE_OF.get(lower);
  if ([...key].length > LONGEST_LIGATURE || /^[A-Z][A-Za-z0-9]+$/.test(key)) return "command";
  const [bare] = lower.normalize("NFD");
  return ZONE_OF.get(bare) ?? ZONES[bare.codePointAt(0) % ZONES.length][0];
}

// Count times from the first press, to a tenth of a millisecond.
function fromZero(events) {
  const origin = Math.min(...events.map((event) => event.down));
  const since = (time) => Math.round((time - origin) * 10) / 10;
  return events.map(({ down, up, ...rest }) => ({
    ...rest,
    down: since(down),
    ...(up !== undefined && { up: since(up) }),
  }));
}
