// The train and test panels.
import { button, el, once, remembered, setText } from "./dom.js";
import { field, optionField, settingField } from "./fields.js";
import { inputList } from "./inputs.js";
import { whole } from "./numbers.js";
import { sequenceList } from "./sequences.js";

const AT_HAND = { train: ["nepochs", "lrate", "fastrun", "optimizer"], test: ["ncycles"] };
const RUN_HELP = {
  train: "Train for nepochs more epochs, or finish a stopped run",
  test: "Test the whole set",
};

function updateAfter(page, process) {
  const count = settingField(page, `${process}_count`, "Update after", null, { kind: "integer" });
  const unit = field(page, { kind: "choice", name: "Unit of update" }, (value) =>
    page.ask("choose", { name: `${process}_unit`, value }),
  );
  page.on(["design", "settings", "options"], ({ design, settings, options }) => {
    const isFast = process === "train" && Boolean(options.train.fastrun);
    const ending = settings[`${process}_count`] === 1 ? "" : "s";
    const [offered, chosen] = [design.granularities[process], settings[`${process}_unit`]];
    const choices = offered.map((each) => [each, each + ending]);
    unit.show(isFast ? "epoch" : offered.includes(chosen) ? chosen : offered[0], choices);
    unit.input.disabled = isFast;
    unit.node.title = isFast ? "Fast mode updates by epoch only" : "";
  });
  return el("div", { class: "line update" }, count, unit.node);
}

function optionsAtHand(page, process) {
  const node = el("div", { class: "line at-hand" });
  const built = remembered();
  page.on(["design", "options"], (state) => {
    const hasCycles = state.options[process].cascade ?? true;
    const chosen = state.design.options[process].filter(
      ({ name }) => AT_HAND[process].includes(name) && hasCycles,
    );
    const fields = built(chosen, () => {
      const label = ({ name }) => ({ fastrun: "fast", optimizer: "" })[name] ?? name;
      const made = chosen.map((option) => optionField(page, process, option, label(option)));
      node.replaceChildren(...made.map((each) => each.node));
      return made;
    });
    for (const each of fields) each.show(state);
  });
  return node;
}

export function panel(page, process) {
  const title = process === "train" ? "Train" : "Test";
  const status = el("span", { class: "status", role: "status" });
  const stop = button("Stop", () => page.act("stop"));
  function showOptions() {
    page.receive({ wanted: { process } });
    page.act("choose", { name: "tab", value: "options" });
  }
  const node = el(
    "section",
    { class: `card panel ${process}`, "aria-label": title },
    el(
      "div",
      { class: "head" },
      el("h2", {}, title),
      status,
      button("Options", showOptions, { class: "quiet" }),
    ),
    el(
      "div",
      { class: "line presses" },
      button(
        "Run",
        once(() => page.run("run", { process })),
        {
          class: "primary",
          title: RUN_HELP[process],
        },
      ),
      button("Step", () => page.run("step", { process }), {
        title: "Go as far as the next update",
      }),
      stop,
    ),
    updateAfter(page, process),
    optionsAtHand(page, process),
    process === "test" && [inputList(page), sequenceList(page)],
  );
  page.on(["design", "running", "goal"], ({ design, running, goal }) => {
    node.hidden = !design.processes.includes(process);
    const isPython = running === "python" && process === design.processes[0];
    const paused = goal && process === design.processes[0] ? `Run ends at ${whole(goal)}` : "";
    setText(status, running === process ? "running" : isPython ? "Python is running" : paused);
    status.classList.toggle("paused", running !== process && !isPython);
    stop.classList.toggle("idle", !running);
  });
  return node;
}
