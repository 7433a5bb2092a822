// The outputs at each step of a sequence.
import { fillOf, isDark, levelOf } from "./colours.js";
import {
  FAINT,
  INK,
  RULE,
  at,
  el,
  setText,
  sheet,
  shortened,
  svg,
  text,
  textWidth,
} from "./dom.js";
import { field } from "./fields.js";
import { figures, heading, titled, when } from "./figures.js";
import { saveButton } from "./files.js";
import { Grid } from "./grid.js";
import { brief, largest, precise, unpacked } from "./numbers.js";

const LINE = 24;

function table(page, view, place, width) {
  const { inputs, units } = view;
  const cell = Math.min(48, (width - 1) / units.length);
  const line = cell < 24 ? 14 : LINE;
  const labels = cell < 10 ? [] : units.map((unit) => shortened(unit, 10));
  const widest = Math.max(0, ...labels.map((label) => textWidth(label)));
  const isTurned = widest > cell - 3;
  const describe = (index, value) => {
    const [step, unit] = [Math.floor(index / units.length), index % units.length];
    return `${inputs[step]} → ${units[unit]} · activation ${precise(value)}`;
  };
  const shape = {
    count: inputs.length * units.length,
    columns: units.length,
    width: cell,
    height: line,
  };
  const grid = new Grid(page, { ...shape, label: place ? "Earlier outputs" : "Outputs", describe });
  const outlines = svg("path", {
    fill: "none",
    stroke: INK,
    "stroke-width": 1.3,
    "pointer-events": "none",
  });
  const columnLabels = labels.map((label, unit) => {
    const x = (unit + 0.5) * cell;
    const turned = { transform: `translate(${x + 4} -5) rotate(-90)` };
    return isTurned ? text(0, 0, label, turned) : text(x, -6, label, { "text-anchor": "middle" });
  });
  const pools = (labels.length ? [] : view.pools).map(([name, first]) => [
    text(first * cell + 3, -6, shortened(name, 12)),
    svg("path", { d: `M${first * cell} -15v${15 + grid.size.height}`, stroke: FAINT }),
  ]);
  function show({ values, targets }) {
    const outputs = unpacked(values);
    grid.show(outputs, Math.max(1, largest(outputs)));
    const boxes = [...unpacked(targets).entries()].filter(
      ([, target]) => target > 0.5 && cell >= 10,
    );
    const box = ({ x, y }) => `M${x + 1} ${y + 1}h${cell - 2}v${line - 2}h${2 - cell}z`;
    outlines.setAttribute("d", boxes.map(([index]) => box(grid.corner(index))).join(""));
  }
  return {
    node: svg("g", {}, columnLabels, grid.node, pools, outlines),
    line,
    above: isTurned ? widest + 8 : 18,
    show,
  };
}

function strongest(width) {
  const node = svg("g");
  function show(view) {
    const values = unpacked(view.values);
    const cells = view.strongest.flatMap((names, step) =>
      names.map((name, rank) => {
        const [value, cell] = [values[step * names.length + rank], width / names.length];
        const fill = isDark(value, 1) ? "#fff" : INK;
        return at(
          rank * cell,
          step * LINE,
          svg("title", {}, `${name} ${precise(value)}`),
          svg("rect", {
            width: cell - 2,
            height: LINE - 2,
            rx: 3,
            stroke: RULE,
            fill: fillOf(levelOf(value, 1)),
          }),
          text(5, 15, shortened(name, Math.floor((cell - 30) / 6)), { fill }),
          text(cell - 7, 15, brief(value), { fill, "text-anchor": "end" }),
        );
      }),
    );
    node.replaceChildren(text(0, -6, "strongest outputs", { fill: FAINT }), ...cells);
  }
  return { node, line: LINE, above: 18, show };
}

/** The row that the network itself is on, if it is in this table. */
function currentRow({ values }, view) {
  if (values.process !== "test" || !values.is_current || view.is_typed) return -1;
  return view.of
    ? view.of === values.cpname
      ? values.step
      : -1
    : view.inputs.indexOf(values.cpname);
}

function figure(page, view, place, width) {
  const labels = view.inputs.map((input) => shortened(input, 14));
  const left = Math.max(32, ...labels.map((label) => textWidth(label, 11, 600))) + 18;
  const body = view.units ? table(page, view, place, width - left) : strongest(width - left);
  const top = 22 + body.above;
  const title = svg("g");
  const pointer = svg("path", { d: "M0 -4l7 4l-7 4z", fill: INK });
  const rows = labels.map((label, step) =>
    text(-8, (step + 0.5) * body.line + 4, label, { "text-anchor": "end", "font-weight": 600 }),
  );
  const node = sheet(
    width,
    top + labels.length * body.line + 10,
    "Predictions",
    title,
    at(
      left,
      top,
      text(-8, -6, view.heading, { "text-anchor": "end", fill: FAINT }),
      rows,
      body.node,
    ),
    pointer,
  );
  let last;
  function show({ views }) {
    if (views[place] !== last) {
      body.show((last = views[place]));
      title.replaceChildren(heading(titled(when(last), shortened(last.of, 30)), width));
    }
    const row = currentRow(page.state, last);
    pointer.setAttribute("opacity", row >= 0 && row < labels.length ? 1 : 0);
    pointer.setAttribute("transform", `translate(0 ${top + (row + 0.5) * body.line})`);
  }
  return { node, show, followsStep: true };
}

export function predictionsTab(page) {
  const typed = field(page, { label: "Your own input", kind: "text" }, (text) =>
    page.ask("predict", { text }),
  );
  page.on(["settings", "design"], ({ settings, design }) => {
    typed.show(settings.typed);
    typed.node.hidden = !design.hint;
    typed.input.placeholder = `${design.hint}, then Enter`;
  });
  const outline = ({ views }) => views.map(({ inputs, units }) => [inputs, units]);
  const holder = figures(page, "predictions", outline, ({ views }, width) =>
    views.map((view, place) => figure(page, view, place, width)),
  );
  const key = el("p", { class: "hint" });
  page.on(["predictions"], ({ predictions }) =>
    setText(
      key,
      predictions.views?.[0].targets && predictions.views[0].units.length <= 32
        ? "Outputs, with the target in a box."
        : "",
    ),
  );
  return [
    el("div", { class: "line" }, typed.node),
    holder,
    el("div", { class: "foot" }, key, saveButton(page, holder, "predictions")),
  ];
}
