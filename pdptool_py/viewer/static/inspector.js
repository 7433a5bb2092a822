// The strip under the network: the unit that was clicked, and what can be done to it.
import { button, el, setText } from "./dom.js";
import { field } from "./fields.js";
import { unitName } from "./grid.js";
import { precise, unpacked } from "./numbers.js";

export function inspector(page) {
  const name = el("strong");
  const readings = el("span", { class: "readings" });
  const isCut = ({ values, chosen }) =>
    values.lesions.some(([pool, unit]) => pool === chosen.pool && unit === chosen.unit);
  const cut = button("", () => page.act(isCut(page.state) ? "heal" : "lesion", page.state.chosen), {
    class: "fixed",
    title: "A lesioned unit sends nothing, until it is healed",
  });
  const valueOf = (vector, { pool, unit }) =>
    unpacked(page.state.values.vectors[vector][pool])[unit];
  const input = field(page, { label: "extinput", kind: "number" }, (value) =>
    page.ask("set_input", { ...page.state.chosen, value }),
  );

  const toggle = (chosen) =>
    page.act("set_input", { ...chosen, value: valueOf("extinput", chosen) ? 0 : 1 });
  const turn = button("", () => toggle(page.state.chosen), { class: "fixed" });

  const healAll = button("Heal all", () => page.act("heal_all"));

  page.on(["design", "values", "chosen"], (state) => {
    const { design, values, chosen } = state;
    const pool = chosen && design.pools[chosen.pool];
    const takesInput = design.vectors.includes("extinput");
    if (chosen && !(chosen.unit < pool?.shown)) return page.receive({ chosen: null });
    cut.hidden = !pool || !design.can_lesion;
    healAll.hidden = Boolean(pool) || !values.lesioned;
    turn.hidden = input.node.hidden = !pool || !takesInput;
    setText(name, pool ? unitName(pool, chosen.unit) : "");
    if (!pool) {
      const what = takesInput ? "give it input or lesion it" : "inspect or lesion it";
      const hint = `Point at a unit for its value. Click it to ${what}.`;
      return setText(readings, values.lesioned || hint);
    }
    const vectors = design.vectors.filter((vector) =>
      takesInput
        ? ["activation", "netinput"].includes(vector)
        : pool.has_target || vector !== "target",
    );
    setText(
      readings,
      vectors
        .map((each) => `${each} ${values.is_current ? precise(valueOf(each, chosen)) : "–"}`)
        .join(" · "),
    );
    setText(cut, isCut(state) ? "Heal" : "Lesion");
    if (!takesInput) return;
    input.show(Number(valueOf("extinput", chosen).toPrecision(6)));
    setText(turn, valueOf("extinput", chosen) ? "Turn off" : "Turn on");
  });

  /** A click only selects a unit. A double click also turns its input on or off. */
  function pick(pool, unit, { detail }) {
    const { design, chosen } = page.state;
    const isChosen = chosen?.pool === pool && chosen.unit === unit;
    if (detail === 2 && design.vectors.includes("extinput")) toggle({ pool, unit });
    page.receive({ chosen: isChosen && detail < 2 ? null : { pool, unit } });
  }

  return {
    node: el("div", { class: "inspector" }, name, readings, input.node, turn, cut, healAll),
    pick,
  };
}
