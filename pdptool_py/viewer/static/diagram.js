// The network: a card of units for each pool.
import { arrows } from "./arrows.js";
import { legend } from "./colours.js";
import { FAINT, at, el, remembered, room, setText, sheet, shortened, text } from "./dom.js";
import { settingField } from "./fields.js";
import { saveButton } from "./files.js";
import { arrange } from "./geometry.js";
import { inspector } from "./inspector.js";
import { largest, unpacked } from "./numbers.js";
import { poolCard } from "./pool.js";

const [ABOVE, BELOW] = [6, 16]; // the cards: for arrows, and for the key

/** What the drawing shows, so that a saved figure says so too. */
function captionFor({ about, is_current, process, cpname, step, steps, quantities }, vector) {
  if (!is_current) return `${about} · ${cpname ? "pale: out of date" : "not yet run"}`;
  const pattern = cpname && `${process} ${cpname}${steps > 1 ? `, ${step + 1} of ${steps}` : ""}`;
  const cycle = !cpname && "cycleno" in quantities && `cycle ${quantities.cycleno}`;
  return [about, pattern, cycle, vector !== "activation" && vector].filter(Boolean).join(" · ");
}

function paint(drawing, { values, settings, chosen }) {
  const vectors = (name) => values.vectors[name]?.map(unpacked);
  const [shown, targets, inputs] = [settings.vector, "target", "extinput"].map(vectors);
  const most = Math.max(0, ...shown.slice(1).map(largest));
  // A context that sums its past can pass 1, and should not make all else pale.
  const scale = ["activation", "target"].includes(settings.vector) && most <= 2 ? 1 : most || 1;
  for (const { index, pool, show } of drawing.cards) {
    if (shown[index]?.length !== pool.shown) continue; // its design is on the way
    const wanted = targets?.[index].map((value) => (value < 0 && pool.has_dont_care ? NaN : value));
    show(shown[index], scale, wanted, values.is_current, {
      lesion: values.lesions.filter(([cut]) => cut === index).map(([, unit]) => unit),
      input: [...(inputs?.[index].keys() ?? [])].filter((unit) => inputs[index][unit]),
      chosen: chosen?.pool === index ? [chosen.unit] : [],
    });
  }
  drawing.keyed(scale, () => drawing.key.replaceChildren(legend(scale)));
  setText(drawing.caption, shortened(captionFor(values, settings.vector), drawing.letters));
}

function draw(page, design, space, pick) {
  const arrangement = arrange(design, { ...space, height: space.height - ABOVE - BELOW });
  const cards = [...arrangement.cards.values()].map((card) =>
    poolCard(page, card, (unit, event) => pick(card.index, unit, event)),
  );
  const { width, height } = arrangement;
  const key = at(width - 2, ABOVE + height + 5);
  const body = at(
    0,
    ABOVE,
    arrows(design, arrangement),
    cards.map((card) => card.node),
  );
  const caption = text(0, ABOVE + height + 13, "", {
    "font-size": 10,
    fill: FAINT,
    class: "about",
  });
  const node = sheet(width, ABOVE + height + BELOW, "The network", body, key, caption);
  return {
    cards,
    key,
    keyed: remembered(),
    caption,
    node,
    letters: Math.floor((width - 110) / 5.3),
  };
}

export function diagram(page) {
  const stage = el("div", { class: "stage" });
  const unit = inspector(page);
  const drawn = remembered();
  const show = settingField(page, "vector", "Show", ({ design }) => design.vectors);
  page.on(["design", "values", "settings", "size", "chosen"], (state) => {
    const { pools, projections } = state.design;
    const space = room(stage);
    if (!space.width) return;
    const drawing = drawn([pools, projections, space], () => {
      const made = draw(page, state.design, space, unit.pick);
      stage.replaceChildren(made.node);
      page.tip.hide();
      return made;
    });
    paint(drawing, state);
  });
  const help = "Pause at each update of a run";
  const slow = settingField(page, "slow", "Slow motion", null, { kind: "flag", help });
  const head = el(
    "div",
    { class: "head" },
    el("h2", {}, "Network"),
    slow,
    show,
    saveButton(page, stage, "network"),
  );
  return el("section", { class: "card network", "aria-label": "Network" }, head, stage, unit.node);
}
