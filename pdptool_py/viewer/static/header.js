// The bar along the top: the network's name, its quantities, and what applies to all of it.
import { button, el, once, remembered, setAttribute, setText } from "./dom.js";
import { field } from "./fields.js";
import { weightButtons } from "./files.js";
import { precise, whole } from "./numbers.js";

function patternWords({ cpname, process, step, steps, symbols }, { step_names }) {
  const place = steps > 1 ? `, ${step_names[process]} ${step + 1} of ${steps}` : " pattern";
  const pair = symbols ? `: ${symbols.filter(Boolean).join(" → ")}` : "";
  return { label: process + place, value: cpname + pair, help: cpname + pair };
}

/** Each thing that the bar reads out, by its class. A number that is out of date is a dash. */
function readings({ design, values }) {
  const { quantities, totals, origin } = values;
  const found = {};
  for (const [name, number] of Object.entries(quantities)) {
    const value = number === null ? "–" : (name.endsWith("no") ? whole : precise)(number);
    const reading = { label: name.replace(/no$/, ""), value, help: design.meanings[name] };
    if (name === "tss" && totals.brief) reading.label += ` · ${totals.brief}`;
    if (name === "tss" || name === "tce") {
      Object.assign(reading, { help: totals.full, isPart: !totals.is_whole });
    }
    found[name] = reading;
  }
  if (values.is_current && values.cpname) found.cpname = patternWords(values, design);
  else found.cpname = { label: "", value: "" };
  if (origin) found.origin = { ...origin, help: values.about };
  return found;
}

function quantityList(page) {
  const list = el("dl", { class: "quantities" });
  const listed = remembered();
  page.on(["design", "values"], (state) => {
    const found = readings(state);
    const entries = listed(Object.keys(found), () => {
      const entry = (name) => el("div", { class: name }, el("dt"), el("dd"));
      list.replaceChildren(...Object.keys(found).map(entry));
      return [...list.children];
    });
    Object.values(found).forEach(({ label, value, help = "", isPart = false }, place) => {
      const entry = entries[place];
      setText(entry.firstChild, label);
      setText(entry.lastChild, value);
      setAttribute(entry, "title", help);
      entry.classList.toggle("part", isPart);
    });
  });
  return list;
}

function undoButtons(page) {
  return Object.entries({ undo: "Undo", redo: "Redo" }).map(([action, label]) => {
    const node = button(
      label,
      once(() => page.act(action)),
    );
    page.on(["undo"], ({ undo }) => {
      node.disabled = !undo[action];
      node.title = undo[action] ? `Return to ${undo[action]}` : "";
    });
    return node;
  });
}

export function header(page) {
  const [name, type] = [el("h1"), el("span")];
  const help = "Type a seed, then Enter, to start again from it";
  const seed = field(page, { label: "seed", kind: "integer", help }, (value) =>
    page.ask("set_seed", { value }),
  );
  seed.input.placeholder = "given weights";
  page.on(["design", "values"], ({ design, values }) => {
    setText(name, design.name);
    setText(type, `${design.type} ·`);
    seed.show(values.seed ?? "");
  });
  const restart = (label, action, title) =>
    button(
      label,
      once(() => page.act(action)),
      { title },
    );
  return el(
    "header",
    {},
    el("div", { class: "name" }, name, el("div", { class: "line" }, type, seed.node)),
    quantityList(page),
    el(
      "div",
      { class: "buttons" },
      restart("Reset", "reset", "Start again from the same seed"),
      restart("Newstart", "newstart", "Start again from a new seed"),
      undoButtons(page),
      weightButtons(page),
    ),
  );
}
