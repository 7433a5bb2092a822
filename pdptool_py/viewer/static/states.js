// A pool's states over the test set: their principal components, and their tree.
import { axes } from "./axes.js";
import { KINDS } from "./colours.js";
import { FAINT, RULE, el, setText, sheet, shortened, svg, text, textWidth } from "./dom.js";
import { field, settingField } from "./fields.js";
import { figures, heading, titled, when } from "./figures.js";
import { saveButton } from "./files.js";
import { largest, rounded, ticks, unpacked, whole } from "./numbers.js";

const LABELLINGS = [
  ["symbol", "input"],
  ["pair", "last two inputs"],
  ["step", "inputs so far"],
];
const LEAF = 14;

function components(view, pool, width) {
  const height = Math.min(width * 0.7, 300);
  const scores = unpacked(view.points);
  const [across, up] = [0, 1].map((which) => {
    const values = scores.filter((_, index) => index % 2 === which);
    const [low, high] = [Math.min(...values), Math.max(...values)];
    const margin = (high - low) * 0.1 || 1;
    const share = Math.round(view.explained[which] * 100);
    return { low: low - margin, high: high + margin, title: `component ${which + 1} (${share}%)` };
  });
  const box = { left: 50, right: width - 14, top: 24, bottom: height - 32 };
  const { x, y, node } = axes(box, across, up);
  const taken = []; // a label that would fall on another is left to its dot's tooltip
  const points = view.point_labels.map((label, i) => {
    const [cx, cy, words] = [x(scores[2 * i]), y(scores[2 * i + 1]), shortened(label, 12)];
    const [fill, span] = [KINDS[view.point_kinds[i] % KINDS.length], textWidth(words) + 5];
    const start = cx + span > width ? cx - span : cx + 4;
    const isClear = taken.every(
      (t) => Math.abs(t.cy - cy) > 11 || start > t.end || start + span < t.start,
    );
    if (isClear) taken.push({ cy, start, end: start + span });
    const halo = {
      stroke: "#fff",
      "stroke-width": 2.5,
      "paint-order": "stroke",
      "pointer-events": "none",
    };
    return {
      dot: svg("circle", { cx, cy, r: 2.6, fill, opacity: 0.6 }, svg("title", {}, label)),
      name: isClear && text(start, cy - 3, words, { fill, "font-weight": 600, ...halo }),
    };
  });
  const title = titled(when(view), pool, "principal components");
  const marks = [points.map((each) => each.dot), points.map((each) => each.name)];
  return sheet(width, height, title, heading(title, width), node, marks);
}

function tree(view, pool, width) {
  const labels = view.leaves.map((leaf) => shortened(leaf, 22));
  const left = Math.max(...labels.map((label) => textWidth(label))) + 8;
  const corners = unpacked(view.lines);
  const farthest = largest(corners.filter((_, index) => index % 2 === 0)) || 1;
  const x = (distance) => left + (distance / farthest) * (width - left - 16);
  const y = (place) => 32 + place * LEAF;
  let d = "";
  for (let i = 0; i < corners.length; i += 2) {
    d += `${i % 8 ? "L" : "M"}${x(corners[i]).toFixed(1)} ${y(corners[i + 1]).toFixed(1)}`;
  }
  const floor = y(labels.length) - 4;
  const part = view.labels > labels.length ? ` of the ${labels.length} commonest` : "";
  const title = titled(when(view), pool, `tree${part}`);
  return sheet(
    width,
    floor + 34,
    title,
    heading(title, width),
    labels.map((label, place) =>
      text(left - 5, y(place) + 4, label, { "text-anchor": "end", class: "leaf" }),
    ),
    svg("path", { d, fill: "none", stroke: "#3e4c59", "stroke-width": 1.1 }),
    svg("path", { d: `M${left} ${floor}H${x(farthest)}`, stroke: RULE }),
    svg(
      "g",
      { "font-size": 10, fill: FAINT, "text-anchor": "middle" },
      ticks(0, farthest, 4).map((tick) => text(x(tick), floor + 12, rounded(tick))),
      text(x(farthest / 2), floor + 25, "distance"),
    ),
  );
}

export function statesTab(page) {
  const pool = field(page, { label: "Pool", kind: "choice" }, (value) =>
    page.ask("choose", { name: "states_pool", value }),
  );
  const by = settingField(page, "states_by", "Label by", () => LABELLINGS);
  const holder = figures(
    page,
    "states",
    (section) => section,
    ({ views, pool }, width) =>
      [components, tree].flatMap((draw) =>
        views.map((view) => ({ node: draw(view, pool, width) })),
      ),
  );
  const key = el("p", { class: "hint" });
  page.on(["states"], ({ states }) => {
    if (states.pools) pool.show(states.pool, states.pools);
    by.hidden = !states.has_symbols;
  });
  function explain({ states, running }) {
    holder.classList.toggle("stale", Boolean(running));
    const about = states?.views ? `From ${whole(states.views[0].steps)} test steps.` : "";
    setText(key, running ? "Drawn when the run ends." : about);
  }
  page.on(["states"], explain);
  page.on(["running"], explain);
  return [
    el("div", { class: "line" }, pool.node, by),
    holder,
    el("div", { class: "foot" }, key, saveButton(page, holder, "states")),
  ];
}
