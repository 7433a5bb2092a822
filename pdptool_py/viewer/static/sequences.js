// The list of test sequences. Clicking a step tests up to it.
import { button, el, remembered, setText } from "./dom.js";
import { whole } from "./numbers.js";

const ARROWS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };

function row(page, { name, first, steps, ending }, sequence) {
  const go = (step) => () => page.run("go_to", { sequence, step });
  const step = (words, place) =>
    button(words, go(first + place), {
      tabindex: -1,
      "data-place": `${sequence} ${first + place}`,
      "aria-label": name ? `${name}, step ${first + place + 1}: ${words}` : null,
    });
  return el(
    "li",
    {},
    name && el("span", { class: "pname", title: name, onclick: go(0) }, name),
    el(
      "span",
      { class: "steps" },
      first > 0 && el("i", {}, "…"),
      steps.map(step),
      el("i", {}, ending),
    ),
  );
}

/** The list is one stop for Tab, and the arrow keys move about inside it. */
function move(event) {
  const place = event.target.dataset.place?.split(" ").map(Number);
  const [down, right] = ARROWS[event.key] ?? [];
  if (!place || down === undefined) return;
  event.preventDefault();
  const find = (step) =>
    event.currentTarget.querySelector(`[data-place="${place[0] + down} ${step}"]`);
  (find(place[1] + right) ?? (down ? find(0) : null))?.focus();
}

function reveal(list, item) {
  const [box, frame] = [item, list].map((each) => each.getBoundingClientRect());
  if (box.top < frame.top || box.bottom > frame.bottom) {
    list.scrollTop += box.top - frame.top - frame.height / 3;
  }
}

export function sequenceList(page) {
  const caption = el("span");
  const list = el("ol", { "aria-label": "Test patterns", onkeydown: move });
  const turn = (pages) => () => {
    const { start, page: size } = page.state.sequences;
    page.act("choose", { name: "list_start", value: Math.max(0, start + pages * size) });
  };
  const back = button("‹", turn(-1), { class: "quiet", "aria-label": "Earlier patterns" });
  const on = button("›", turn(1), { class: "quiet", "aria-label": "Later patterns" });
  const built = remembered();

  page.on(["sequences", "design"], ({ sequences, design }) => {
    const { name, noun, count = 0, start = 0, rows = [], current } = sequences;
    const isPaged = rows.length < count;
    const extent = isPaged ? `${whole(start + 1)}–${whole(start + rows.length)} of ` : "";
    const none = design.vectors.includes("extinput") ? "" : "No test patterns are loaded.";
    setText(caption, count ? `${name} · ${extent}${whole(count)} ${noun}` : none);
    back.hidden = on.hidden = !isPaged;
    [back.disabled, on.disabled] = [start === 0, start + rows.length >= count];
    built([start, rows], () =>
      list.replaceChildren(...rows.map((each, place) => row(page, each, start + place))),
    );
    list.style.setProperty("--name", `${Math.max(0, ...rows.map((each) => each.name.length))}ch`);
    list.hidden = !count;
    list.querySelector("[aria-current]")?.removeAttribute("aria-current");
    list.querySelector("[tabindex='0']")?.setAttribute("tabindex", -1);
    const marked = current && list.querySelector(`[data-place="${current.join(" ")}"]`);
    (marked || list.querySelector("button"))?.setAttribute("tabindex", 0);
    if (!marked) return;
    marked.setAttribute("aria-current", "step");
    reveal(list, marked);
  });
  return el(
    "div",
    { class: "sequences" },
    el("div", { class: "caption" }, caption, back, on),
    list,
  );
}
