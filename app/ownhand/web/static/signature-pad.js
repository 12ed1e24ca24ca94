// A pad on which to sign with a finger, a pen or a mouse, as a sample for ownhand.
//
//   const pad = signaturePad(document.querySelector("#signature"));
//   const strokes = pad.sample(); // When the form is sent. Your back end passes them on to the service.

/** @typedef {{x: number, y: number, t: number, pressure?: number}} Point `t` is milliseconds. */

const MAX_POINTS = 4000;
const MAX_STROKES = 100;
// Points are in the drawing's own units, so turning the phone between two strokes doesn't distort it.
const [WIDTH, HEIGHT] = [600, 300];

const STYLE = `
  :host { display: block; position: relative; max-width: min(${WIDTH}px, 160vh); user-select: none; -webkit-user-select: none; }
  svg {
    display: block; box-sizing: border-box; width: 100%; border-radius: 12px;
    border: 1px solid color-mix(in srgb, currentColor 45%, transparent);
    fill: none; stroke: currentColor; stroke-width: 2.5px; stroke-linecap: round; stroke-linejoin: round;
    cursor: crosshair; touch-action: none; -webkit-touch-callout: none; -webkit-tap-highlight-color: transparent;
  }
  polyline, line { vector-effect: non-scaling-stroke; }
  line { stroke-width: 1px; opacity: 0.3; }
  div { display: flex; justify-content: space-between; align-items: center; padding-inline-start: 12px; font-size: 0.9em; }
  span { opacity: 0.75; }
  button { min-height: 44px; padding: 0 12px; border: 0; background: none; color: inherit; font: inherit; font-weight: 600; cursor: pointer; }
`;

/**
 * Add a signature pad to `container`. It is as wide as the container, up to 600 px, and draws in its text colour.
 *
 * `onChange` is called after each stroke, and when the pad is cleared. `sample()` is `[]` while it is empty.
 *
 * @param {HTMLElement} container
 * @param {{labels?: {pad?: string, clear?: string}, onChange?: () => void}} [options]
 * @returns {{sample(): Point[][], reset(): void, stop(): void}}
 */
export function signaturePad(container, { labels = {}, onChange = () => {} } = {}) {
  const { pad = "Sign above", clear = "Clear" } = labels;
  const paper = shape("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, part: "paper", role: "img", "aria-label": pad });
  const baseline = shape("line", { x1: 0.05 * WIDTH, x2: 0.95 * WIDTH, y1: 0.75 * HEIGHT, y2: 0.75 * HEIGHT });
  const button = Object.assign(document.createElement("button"), { type: "button", textContent: clear, part: "clear" });
  const caption = document.createElement("div");
  caption.append(Object.assign(document.createElement("span"), { textContent: pad, ariaHidden: "true" }), button);
  const host = Object.assign(document.createElement("div"), { className: "ownhand-signature-pad" });
  const style = new CSSStyleSheet(); // Not at import, which may happen on a server.
  style.replaceSync(STYLE);
  Object.assign(host.attachShadow({ mode: "open" }), { adoptedStyleSheets: [style] }).append(paper, caption);

  let strokes; // {pointerId, isPen, points, ink}, in the order drawn
  let current; // The one being drawn.

  function reset() {
    [strokes, current] = [[], null];
    paper.replaceChildren(baseline);
  }

  function discard(unwanted) {
    for (const stroke of unwanted) stroke.ink.remove();
    strokes = strokes.filter((stroke) => !unwanted.includes(stroke));
    current = null;
  }

  function onDown(event) {
    const isPen = event.pointerType === "pen";
    if (event.button !== 0) return;
    // Beside a pen, a touch is the hand that rests on the screen.
    if (isPen) discard(strokes.filter((stroke) => !stroke.isPen));
    else if (current || strokes.some((stroke) => stroke.isPen)) return;
    event.preventDefault();
    paper.setPointerCapture(event.pointerId);
    current = { pointerId: event.pointerId, isPen, points: [], ink: paper.appendChild(shape("polyline")) };
    strokes.push(current);
    extend([event]);
    current.ink.points.appendItem(current.ink.points.getItem(0)); // A line of no length shows as a dot.
  }

  function onMove(event) {
    // Browsers deliver one event a frame. The positions between are in it, but only on secure pages.
    const between = event.getCoalescedEvents?.() ?? [];
    extend(between.length ? between : [event]);
  }

  function extend(events) {
    const toPaper = paper.getScreenCTM().inverse();
    for (const { clientX, clientY, timeStamp, pressure } of events) {
      const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(toPaper);
      // What browsers call the pressure of a finger or a mouse is a constant, or the area of contact.
      current.points.push({ x, y, t: timeStamp, ...(current.isPen && { pressure }) });
      current.ink.points.appendItem(Object.assign(paper.createSVGPoint(), { x, y }));
    }
  }

  function onUp() {
    current = null;
    onChange();
  }

  function sample() {
    const origin = strokes[0]?.points[0].t;
    const rounded = (point) => Object.fromEntries(Object.entries(point).map(([name, v]) => [name, +v.toFixed(3)]));
    return withinLimits(strokes.map((stroke) => stroke.points)).map((points) =>
      points.map((point) => rounded({ ...point, t: point.t - origin })),
    );
  }

  const ofCurrent = (handler) => (event) => event.pointerId === current?.pointerId && handler(event);
  paper.addEventListener("pointerdown", onDown);
  paper.addEventListener("pointermove", ofCurrent(onMove));
  paper.addEventListener("pointerup", ofCurrent(onUp));
  paper.addEventListener("pointercancel", ofCurrent(() => discard([current])));
  paper.addEventListener("contextmenu", (event) => event.preventDefault()); // A finger that rests would open it.
  button.addEventListener("click", () => {
    reset();
    onChange();
  });
  reset();
  container.append(host);
  return { sample, reset, stop: () => host.remove() };
}

// Join the strokes beyond the limit into one, and thin the points evenly. Each stroke keeps both of its ends.
function withinLimits(strokes) {
  if (strokes.length > MAX_STROKES) strokes = [...strokes.slice(0, MAX_STROKES - 1), strokes.slice(MAX_STROKES - 1).flat()];
  const count = strokes.flat().length;
  const step = count > MAX_POINTS ? Math.ceil(count / (MAX_POINTS - 2 * strokes.length)) : 1;
  return strokes.map((points) => points.filter((_, at) => at % step === 0 || at === points.length - 1));
}

function shape(tag, attributes = {}) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const name in attributes) element.setAttribute(name, attributes[name]);
  return element;
}
