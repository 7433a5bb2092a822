// A pool's card: its units, their names and targets, and the marks on them.
import {
  FAINT,
  INK,
  RULE,
  at,
  setAttribute,
  setText,
  shortened,
  svg,
  text,
  textWidth,
} from "./dom.js";
import { PAD, SLANT, TITLE, labelsOf, title } from "./geometry.js";
import { Grid, unitName } from "./grid.js";
import { brief, largest, precise, whole } from "./numbers.js";

const DRIVEN = "#00795a";

function labels(card, grid, pick) {
  const { cell } = card;
  const names = (card.labelWidths.length ? labelsOf(card.pool) : []).map((label, unit) => {
    const { x, y } = grid.corner(unit);
    const onclick = (event) => pick(unit, event);
    if (!card.isSlanted) return text(x + cell.width / 2, y + cell.height + 11, label, { onclick });
    const transform = `translate(${x + cell.width / 2 + 3} ${y + cell.height + 7}) rotate(${-SLANT})`;
    return text(0, 0, label, { transform, onclick, "text-anchor": "end" });
  });
  const look = { "font-size": 10.5, "text-anchor": "middle" };
  const halo = card.pool.links.length && { stroke: "#f6f7f9", "stroke-width": 3 };
  return svg("g", { ...look, ...halo, "paint-order": "stroke", class: "labels pickable" }, names);
}

/** Lines between the units that excite each other, which make the Necker cube a cube. */
function links({ pool, cell }, grid) {
  const centre = (unit) => {
    const { x, y } = grid.corner(unit);
    return `${x + cell.width / 2} ${y + cell.height / 2}`;
  };
  const d = pool.links.map((pair) => `M${pair.map(centre).join("L")}`).join("");
  return d && svg("path", { d, class: "links", stroke: "#7b8794", "stroke-width": 1.4 });
}

/** For a pool that is too large for names and numbers: its strongest units, or else its size. */
function noteFor({ pool, labelWidths, width, titleWidth }, values, isNumbered) {
  if ((labelWidths.length && isNumbered) || (pool.shown <= 16 && !pool.labels.length)) return "";
  const part = pool.shown < pool.nunits ? `first ${whole(pool.shown)} of ` : "";
  const active = pool.labels.length ? [...values.keys()].filter((unit) => values[unit] > 0) : [];
  const strongest = active.sort((a, b) => values[b] - values[a]).slice(0, 3);
  const words = strongest.map(
    (unit) => `${shortened(pool.labels[unit], 12)} = ${brief(values[unit])}`,
  );
  const size = `${part}${whole(pool.nunits)} units`;
  const choices = [[...words, size].join("  ·  "), words[0] ?? size];
  return choices.find((choice) => textWidth(choice) < width - titleWidth - 4 * PAD) ?? "";
}

function mark(grid, unit, kind) {
  const { x, y } = grid.corner(unit);
  const { width, height } = grid;
  const box = `M${x} ${y}h${width}v${height}h${-width}z`;
  const shapes = {
    lesion: { d: `M${x} ${y}l${width} ${height}m0 ${-height}l${-width} ${height}` },
    chosen: { d: box, "stroke-width": 2 },
    input: { d: `${box}m${width / 2} -1l-3 -4h6z`, stroke: DRIVEN, "stroke-width": 3 },
  };
  return svg("path", { class: kind, "stroke-width": 1.4, ...shapes[kind] });
}

/** `pick(unit, event)` is called when a unit is clicked. */
export function poolCard(page, card, pick) {
  const { pool } = card;
  const gridOf = (cell, label, what) =>
    new Grid(page, {
      ...cell,
      count: pool.shown,
      columns: card.columns,
      positions: pool.positions,
      label,
      describe: (unit, value) => `${unitName(pool, unit)} · ${what()} ${precise(value)}`,
      pick,
    });
  const units = gridOf(card.cell, pool.name, () => page.state.settings.vector);
  const targets = pool.has_target
    ? gridOf(card.targetCell, `target of ${pool.name}`, () => "target")
    : null;
  const [name, ...traits] = title(pool);
  const note = text(card.width - PAD, 15, "", { "text-anchor": "end", fill: FAINT });
  const marks = svg("g", { "pointer-events": "none", fill: "none", stroke: INK });
  const left = (card.width + card.indent - card.unitsWidth) / 2;
  const caption = { "text-anchor": "end", "font-size": 10, fill: FAINT };
  const node = at(
    card.x,
    card.y,
    svg("rect", { width: card.width, height: card.height, rx: 6, stroke: RULE, fill: "#f6f7f9" }),
    svg(
      "text",
      { x: PAD, y: 15, class: "pool-name" },
      svg("tspan", { "font-size": 12, "font-weight": 600 }, name),
      svg("tspan", { fill: FAINT }, traits),
    ),
    note,
    targets && at(left, TITLE, text(-4, targets.height / 2 + 4, "target", caption), targets.node),
    at(left, card.unitsTop, links(card, units), units.node, labels(card, units, pick), marks),
  );

  /** `marked` has the units of each kind of mark. */
  function show(values, scale, wanted, isCurrent, marked) {
    for (const grid of [units, targets])
      if (grid) setAttribute(grid.node, "opacity", isCurrent ? 1 : 0.4);
    units.show(values, scale);
    targets?.show(wanted, Math.max(1, largest(wanted)));
    setText(note, noteFor(card, values, units.numbers.length > 0));
    marks.replaceChildren(
      ...Object.entries(marked).flatMap(([kind, some]) =>
        some.filter((unit) => unit < pool.shown).map((unit) => mark(units, unit, kind)),
      ),
    );
  }
  return { index: card.index, pool, node, show };
}
