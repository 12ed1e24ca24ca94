// One typing's timings, key by key, over the band of the enrolled ones.

const PANELS = { gaps: "Time since the key before", holds: "How long the key is held" };
const TICKS_MS = [12, 25, 50, 100, 200, 400, 800, 1600, 3200];
const USUAL_MS = { gaps: [100, 200], holds: [60, 120] }; // always in view, so that an empty chart has a scale
const [LEFT, TITLE, PLOT, LETTERS] = [56, 32, 100, 26]; // pixels

/** Give a function that draws `{phrase, band, rhythm}`. The last two may be null. */
export function rhythmChart(svg) {
  let shown;
  const draw = () => shown && render(svg, shown);
  new ResizeObserver(draw).observe(svg);
  svg.setAttribute("height", 2 * (TITLE + PLOT) + LETTERS);
  return (content) => {
    shown = content;
    draw();
  };
}

function render(svg, { phrase, band, rhythm }) {
  const step = (svg.clientWidth - LEFT) / phrase.length;
  const x = (at) => LEFT + (at + 0.5) * step;
  const panels = Object.keys(PANELS).map((name, row) =>
    panel(name, band?.[name] ?? [], rhythm?.[name] ?? [], x, step, row * (TITLE + PLOT)),
  );
  const y = 2 * (TITLE + PLOT) + LETTERS - 6;
  const letters = [...phrase].map((letter, at) => shape("text", "letter", { x: x(at), y }, letter.replace(" ", "·")));
  svg.replaceChildren(...panels.flat(), ...letters);
}

function panel(name, ranges, timings, x, step, top) {
  const inView = (ms) => Math.min(Math.max(ms, TICKS_MS[0]), TICKS_MS.at(-1));
  const all = [...ranges.flat(), ...timings, ...USUAL_MS[name]].filter((ms) => ms !== null).map(inView);
  const [least, most] = [Math.min(...all) / 1.15, Math.max(...all) * 1.15];
  const y = (ms) => top + TITLE + (PLOT * Math.log(most / inView(ms))) / Math.log(most / least);

  const grid = TICKS_MS.filter((ms) => least < ms && ms < most).flatMap((ms) => [
    shape("line", "grid", { x1: LEFT, x2: "100%", y1: y(ms), y2: y(ms) }),
    shape("text", "tick", { x: LEFT - 8, y: y(ms) + 4 }, `${ms} ms`),
  ]);
  const bars = ranges.flatMap((range, at) => {
    if (!range) return [];
    const [low, high] = range.map(y);
    const box = { x: x(at) - 0.32 * step, width: 0.64 * step, y: high - 2, height: low - high + 4, rx: 3 };
    return shape("rect", "usual", box);
  });
  const path = timings.map((ms, at) => (ms === null ? "" : `${timings[at - 1] == null ? "M" : "L"}${x(at)},${y(ms)}`));
  const dots = timings.flatMap((ms, at) => {
    if (ms === null) return [];
    const outside = ranges[at] && (ms < ranges[at][0] || ms > ranges[at][1]);
    return shape("circle", outside ? "outside" : "within", { cx: x(at), cy: y(ms), r: Math.min(3.5, step / 4) });
  });
  const title = shape("text", "title", { x: 0, y: top + TITLE - 12 }, PANELS[name]);
  return [title, ...grid, ...bars, shape("path", "trace", { d: path.join("") }), ...dots];
}

function shape(tag, className, attributes, text = "") {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries({ class: className, ...attributes })) element.setAttribute(name, value);
  element.textContent = text;
  return element;
}
