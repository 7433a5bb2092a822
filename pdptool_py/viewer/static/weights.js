// The weight matrices, as receivers by senders.
import { legend } from "./colours.js";
import { FAINT, RULE, at, el, setText, sheet, shortened, svg, text, textWidth } from "./dom.js";
import { settingField } from "./fields.js";
import { figures, heading, titled, when } from "./figures.js";
import { saveButton } from "./files.js";
import { Grid, MOST_SHAPES, unitName } from "./grid.js";
import { precise, unpacked } from "./numbers.js";

const GAP = 14;

function labelsOf(pool, count, cell) {
  if (cell < 9 || count < pool.nunits || pool.type === "bias") return [];
  return Array.from({ length: count }, (_, unit) =>
    shortened(pool.labels[unit] ?? String(unit), 9),
  );
}

const widest = (labels) => Math.max(0, ...labels.map((label) => textWidth(label, 9.5)));

const poolsOf = (page, { from, to }) => [from, to].map((index) => page.state.design.pools[index]);

/** A matrix's title, and what words its cells. */
function wording(page, matrix) {
  const [sender, receiver] = poolsOf(page, matrix);
  const columns = matrix.shape[1];
  const describe = (index, value) => {
    const to = unitName(receiver, Math.floor(index / columns) * matrix.strides[0]);
    const from =
      sender.type === "bias" ? "bias" : unitName(sender, (index % columns) * matrix.strides[1]);
    if (matrix.live !== null && Number.isNaN(value)) return `${from} → ${to} · no link`;
    return `${from} → ${to} · ${page.state.settings.matrix} ${precise(value)}`;
  };
  const label = `${shortened(sender.name, 18)} → ${shortened(receiver.name, 18)}`;
  const share = matrix.live !== null && `${Math.round(matrix.live * 100)}% of links`;
  return { describe, label, caption: titled(sender.type === "bias" ? "bias" : label, share) };
}

const isMap = (page, matrix) =>
  poolsOf(page, matrix).every((pool) => pool?.positions && !pool.links.length) &&
  matrix.strides.every((stride) => stride === 1) &&
  matrix.shape[0] * matrix.shape[1] <= MOST_SHAPES;

/** Between pools with positions: at each receiver's place, a picture of what it receives. */
function mapBlock(page, matrix, width) {
  const [senders, receivers] = poolsOf(page, matrix).map((pool) => pool.positions);
  const span = (places) => [0, 1].map((axis) => Math.max(...places.map((at) => at[axis])) + 1);
  const pitch = span(senders).map((cells) => cells + 1);
  const positions = receivers.flatMap((to) =>
    senders.map((from) => from.map((place, axis) => to[axis] * pitch[axis] + place)),
  );
  const [across, down] = span(positions);
  const side = Math.min(18, width / across);
  const { caption, ...words } = wording(page, matrix);
  const shape = { count: positions.length, columns: senders.length, width: side, height: side };
  const grid = new Grid(page, { ...shape, ...words, positions });
  const frames = receivers.map(([column, line]) => {
    const [x, y] = [column * pitch[0] * side, line * pitch[1] * side];
    const size = { width: (pitch[0] - 1) * side, height: (pitch[1] - 1) * side };
    return svg("rect", { x, y, ...size, fill: "none", stroke: RULE, "pointer-events": "none" });
  });
  const parts = [
    text(0, 11, titled(caption, "a square for each receiver")),
    at(0, 18, grid.node, frames),
  ];
  return { grid, parts, width, height: 18 + down * side };
}

function block(page, matrix, cellLimit, width) {
  if (isMap(page, matrix)) return mapBlock(page, matrix, width);
  const [sender, receiver] = poolsOf(page, matrix);
  const [rows, columns] = matrix.shape;
  const rowLabels = labelsOf(receiver, rows, Math.min(cellLimit, (width - 50) / columns));
  const left = rowLabels.length ? widest(rowLabels) + 5 : 0;
  const side = Math.min(cellLimit, (width - left - 2) / columns);
  const cell = { width: columns === 1 ? Math.max(side, 12) : side, height: Math.min(side, 21) };
  const columnLabels = labelsOf(sender, columns, side);
  const isTurned = widest(columnLabels) > side - 1;
  const top = 16 + (isTurned ? widest(columnLabels) + 5 : 13);
  const { caption, ...words } = wording(page, matrix);
  const grid = new Grid(page, { ...cell, ...words, count: rows * columns, columns });
  const sampling = matrix.strides
    .map(
      (stride, axis) =>
        stride > 1 && `1 in ${stride}${columns > 1 ? [" rows", " columns"][axis] : ""}`,
    )
    .filter(Boolean)
    .join(", ");
  const labels = svg(
    "g",
    { "font-size": 9.5, fill: FAINT },
    sampling && text(0, -4, sampling),
    rowLabels.map((label, row) =>
      text(-4, (row + 0.5) * cell.height + 3, label, { "text-anchor": "end" }),
    ),
    columnLabels.map((label, column) => {
      const x = (column + 0.5) * side;
      const turned = { transform: `translate(${x + 3} -3) rotate(-90)` };
      return isTurned ? text(0, 0, label, turned) : text(x, -4, label, { "text-anchor": "middle" });
    }),
  );
  return {
    grid,
    parts: [text(0, 11, caption), at(left, top, labels, grid.node)],
    width: Math.max(
      left + grid.size.width,
      textWidth(caption),
      sampling ? textWidth(sampling, 9.5) : 0,
    ),
    height: top + grid.size.height,
  };
}

/** One size of cell for all the matrices into a pool, so that their rows line up. */
function cellLimit(matrices, to, width) {
  const shapes = matrices.filter((matrix) => matrix.to === to).map((matrix) => matrix.shape);
  const columns = Math.max(...shapes.map((shape) => shape[1]));
  return Math.min(32, Math.max(420 / shapes[0][0], 1), Math.max((width - 76) / columns, 1));
}

function figure(page, view, place, width) {
  let [x, y, tallest] = [0, 36, 0];
  const blocks = view.matrices.map((matrix, index) => {
    const made = block(page, matrix, cellLimit(view.matrices, matrix.to, width), width);
    if (x > 0 && (x + made.width > width || view.matrices[index - 1].to !== matrix.to)) {
      [x, y, tallest] = [0, y + tallest + GAP, 0];
    }
    const node = at(x, y, made.parts);
    [x, tallest] = [x + made.width + GAP, Math.max(tallest, made.height)];
    return { node, grid: made.grid };
  });
  const key = at(width - 2, 22);
  const title = svg("g");
  const parts = [title, key, blocks.map((each) => each.node)];
  function show({ views, matrix }) {
    title.replaceChildren(heading(titled(when(views[place]), matrix), width));
    const scale = Math.max(0, ...views.flatMap((each) => each.matrices.map((m) => m.largest))) || 1;
    key.replaceChildren(legend(scale));
    blocks.forEach(({ grid }, i) => grid.show(unpacked(views[place].matrices[i].values), scale));
  }
  return { node: sheet(width, y + tallest + GAP, "Weights", parts), show };
}

export function weightsTab(page) {
  const outline = ({ views }) =>
    views.map(({ matrices }) =>
      matrices.map(({ from, to, shape, live }) => [from, to, shape, live]),
    );
  const holder = figures(page, "weights", outline, ({ views }, width) => [
    ...views.map((view, place) => figure(page, view, place, width)),
    {
      node: el(
        "p",
        { class: "hint" },
        views[0].left_out > 0 && `${views[0].left_out} more are not shown.`,
      ),
    },
  ]);
  const which = settingField(page, "matrix", null, ({ design }) => design.matrices, {
    name: "Matrix",
  });
  page.on(["design"], ({ design }) => (which.hidden = design.matrices.length < 2));
  const key = el("p", { class: "hint" });
  page.on(["weights", "design"], ({ weights }) => {
    const hasRows = weights.views?.[0].matrices.some((matrix) => !isMap(page, matrix));
    setText(key, hasRows ? "Rows receive; columns send." : "");
  });
  return [holder, el("div", { class: "foot" }, which, key, saveButton(page, holder, "weights"))];
}
