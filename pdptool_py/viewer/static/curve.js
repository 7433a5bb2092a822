// The live curve: the error over epochs, or a settling network's course over cycles.
import { axes } from "./axes.js";
import { KINDS } from "./colours.js";
import { FAINT, INK, el, room, setText, sheet, shortened, svg, text, textWidth } from "./dom.js";
import { saveButton } from "./files.js";
import { notice } from "./notice.js";
import { brief, precise, unpacked, whole } from "./numbers.js";

const DASHES = [null, "6 3", "2 2"]; // so that a line shows through another

function extent(lines) {
  const values = lines.flatMap((line) => [...line.values].filter(Number.isFinite));
  const [low, high] = [Math.min(0, ...values), Math.max(0, ...values)];
  return { low: low * 1.05, high: high * 1.05 || 1 };
}

/** Lines that would be drawn on top of each other become one, with all their names. */
function merged(lines, tolerance) {
  const groups = [];
  for (const { name, values } of lines) {
    const isSame = (group) =>
      group.values.every((each, i) => Math.abs(each - values[i]) <= tolerance);
    const group = groups.find(isSame);
    if (group) group.name += `, ${shortened(name, 16)}`;
    else groups.push({ name: shortened(name, 16), values });
  }
  return groups.map(({ name, values }, place) => ({
    values,
    label: `${brief(values.at(-1))} ${shortened(name, 34)}`,
    colour: KINDS[place % KINDS.length],
    dashes: DASHES[place % DASHES.length],
  }));
}

/** Names in the order of the lines' ends, pushed apart, each joined to its own line. */
function endLabels(lines, endX, y, box) {
  const ends = lines.map((line) => ({ ...line, end: y(line.values.at(-1)) || 0 }));
  let level = box.top - 11;
  return ends
    .sort((a, b) => a.end - b.end)
    .map(({ label, colour, end }, place) => {
      level = Math.max(level + 11, Math.min(end, box.bottom + 24 - 11 * (ends.length - place)));
      const d = `M${endX} ${end}H${box.right + 3}L${box.right + 20} ${level}h3`;
      return [
        svg("path", { d, fill: "none", stroke: colour, "stroke-width": 0.6 }),
        text(box.right + 25, level + 3, label, { fill: colour, "font-size": 10, class: "end" }),
      ];
    });
}

function draw(page, curve, compared, { width, height }) {
  const { times } = curve;
  const lines = curve.lines.map(({ name, values }) => ({ name, values: unpacked(values) }));
  const up = extent(lines);
  const drawn = merged(lines, (up.high - up.low) / 500);
  const isNamed = lines.some((line) => line.name !== curve.measure);
  const names = Math.max(100, ...drawn.map(({ label }) => textWidth(label, 10))) + 28;
  const box = { left: 56, right: width - (isNamed ? names : 20), top: 8, bottom: height - 30 };
  const first = times[0] > 1 ? times[0] : 0;
  const across = { low: first, high: Math.max(times.at(-1) ?? 0, first + 10), finest: 1 };
  const { x, y, node } = axes(
    box,
    { ...across, title: curve.unit },
    { ...up, title: curve.measure },
  );
  const trace = ({ values, colour, dashes }) => {
    const points = times.flatMap((time, i) =>
      Number.isFinite(values[i]) ? [[x(time).toFixed(1), y(values[i]).toFixed(1)]] : [],
    );
    const [cx, cy] = points.at(-1) ?? [];
    return [
      svg("polyline", {
        points: points.join(" "),
        fill: "none",
        stroke: colour,
        "stroke-width": 1.6,
        "stroke-dasharray": dashes,
      }),
      cx && svg("circle", { cx, cy, r: 2.6, fill: colour }),
    ];
  };
  const dot = svg("circle", { r: 3.5, fill: "none" });
  const area = svg("rect", {
    ...{
      x: box.left,
      y: box.top,
      width: box.right - box.left,
      height: Math.max(0, box.bottom - box.top),
    },
    fill: "none",
    "pointer-events": "all",
    onpointermove(event) {
      if (!times.length || !lines.length) return;
      const frame = area.getBoundingClientRect();
      const wanted = first + ((event.clientX - frame.left) / frame.width) * (across.high - first);
      const gaps = times.map((time) => Math.abs(time - wanted));
      const i = gaps.indexOf(Math.min(...gaps));
      const place = { cx: x(times[i]), cy: y(lines[0].values[i]) || 0, fill: INK };
      for (const [name, value] of Object.entries(place)) dot.setAttribute(name, value);
      const readings = lines.map((line) => `${line.name} ${precise(line.values[i])}`);
      page.tip.show(dot, [`${curve.unit} ${whole(times[i])}`, ...readings].join(" · "));
    },
    onpointerleave() {
      dot.setAttribute("fill", "none");
      page.tip.hide();
    },
  });
  const centre = [(box.left + box.right) / 2, box.top + (box.bottom - box.top) * 0.32];
  const earlier = { d: `M${x(compared)} ${box.top}V${box.bottom}`, "stroke-dasharray": "3 3" };
  return sheet(
    width,
    height,
    `${curve.measure} by ${curve.unit}`,
    node,
    compared >= first && svg("path", { ...earlier, stroke: FAINT }),
    drawn.map(trace),
    isNamed && endLabels(drawn, x(times.at(-1)), y, box),
    !times.length &&
      text(...centre, "Press Run to begin.", { "text-anchor": "middle", fill: FAINT }),
    dot,
    area,
  );
}

export function curve(page) {
  const [stage, title] = [el("div", { class: "stage" }), el("h2")];
  page.on(["curve", "settings", "kept", "size"], ({ curve, settings, kept }) => {
    const space = room(stage);
    const compared = kept.includes(settings.compare) ? settings.compare : -1;
    setText(title, curve.unit === "epoch" ? "Training error" : "Time course");
    if (space.width) stage.replaceChildren(draw(page, curve, compared, space));
  });
  const head = el("div", { class: "head" }, title, saveButton(page, stage, "curve"));
  return el("section", { class: "card curve", "aria-label": "Curve" }, head, stage, notice(page));
}
