// The tabs on the right, and the choice of an earlier epoch that three of them share.
import { button, el, once } from "./dom.js";
import { field } from "./fields.js";
import { whole } from "./numbers.js";
import { optionsTab } from "./options.js";
import { predictionsTab } from "./predictions.js";
import { pythonTab } from "./python.js";
import { statesTab } from "./states.js";
import { weightsTab } from "./weights.js";

const TABS = {
  predictions: { title: "Predictions", make: predictionsTab, compares: true },
  weights: { title: "Weights", make: weightsTab, compares: true },
  states: { title: "States", make: statesTab, compares: true },
  options: { title: "Options", make: optionsTab },
  python: { title: "Python", make: pythonTab },
};

function comparison(page) {
  const choice = field(page, { label: "Compare with", kind: "choice" }, (value) =>
    page.ask("choose", { name: "compare", value }),
  );
  const goBack = button(
    "Go back",
    once(() => page.act("go_back", { epoch: page.state.settings.compare })),
    {
      title: "Give the network that epoch's weights. Undo brings the present ones back",
    },
  );
  page.on(["kept", "settings"], ({ kept, settings }) => {
    const chosen = kept.includes(settings.compare) ? settings.compare : -1;
    choice.show(chosen, [
      [-1, "nothing"],
      ...kept.map((epoch) => [epoch, `epoch ${whole(epoch)}`]),
    ]);
    goBack.disabled = chosen < 0;
  });
  return el("div", { class: "line compare" }, choice.node, goBack);
}

export function tabs(page) {
  const open = (name) => page.act("choose", { name: "tab", value: name });
  const entries = Object.entries(TABS).map(([name, { title, make }]) => ({
    name,
    tab: button(title, () => open(name), { role: "tab" }),
    body: el(
      "div",
      { role: "tabpanel", class: `tab ${name}`, "aria-label": title, hidden: true },
      make(page),
    ),
  }));
  function move(event) {
    const offered = entries.filter(({ tab }) => !tab.hidden);
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step) return;
    const place = offered.findIndex(({ tab }) => tab === event.target);
    const next = offered.at((place + step) % offered.length);
    next.tab.focus();
    open(next.name);
  }
  const choice = comparison(page);
  page.on(["design", "settings"], ({ design, settings }) => {
    choice.hidden = !TABS[settings.tab].compares || !design.processes.includes("train");
    for (const { name, tab, body } of entries) {
      const isOpen = name === settings.tab;
      tab.hidden = !design.tabs.includes(name);
      tab.setAttribute("aria-selected", isOpen);
      tab.tabIndex = isOpen ? 0 : -1;
      body.hidden = !isOpen;
    }
  });
  const list = el(
    "div",
    { role: "tablist", onkeydown: move },
    entries.map(({ tab }) => tab),
  );
  return el(
    "section",
    { class: "card tabs" },
    list,
    choice,
    entries.map(({ body }) => body),
  );
}
