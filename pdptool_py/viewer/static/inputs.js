// The units that have external input. It outlasts Reset, so it is listed beside Run.
import { button, el, remembered } from "./dom.js";
import { unitName } from "./grid.js";
import { rounded, unpacked } from "./numbers.js";

const MOST_LISTED = 40;

export function inputList(page) {
  const list = el("ul", { "aria-label": "External inputs" });
  const clear = button("Clear inputs", () => page.act("clear_inputs"), { class: "quiet" });
  const none = el("p", { class: "hint" }, "None. Double-click a unit to turn its input on.");
  const caption = el("div", { class: "caption" }, el("span", {}, "External input"), clear);
  const node = el("div", { class: "inputs" }, caption, list, none);
  const built = remembered();
  page.on(["design", "values"], ({ design, values }) => {
    node.hidden = !values.vectors.extinput;
    const driven = (values.vectors.extinput ?? []).flatMap((packed, pool) =>
      [...unpacked(packed).entries()]
        .filter(([, value]) => value && pool > 0 && design.pools[pool])
        .map(([unit, value]) => `${unitName(design.pools[pool], unit)} = ${rounded(value)}`),
    );
    if (driven.length > MOST_LISTED) driven.splice(MOST_LISTED, Infinity, "…");
    built(driven, () => list.replaceChildren(...driven.map((words) => el("li", {}, words))));
    clear.disabled = list.hidden = !driven.length;
    none.hidden = driven.length > 0;
  });
  return node;
}
