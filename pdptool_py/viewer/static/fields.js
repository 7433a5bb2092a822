// Labelled inputs that send their changes to Python, and explain a refusal in place.
import { el, remembered, setText } from "./dom.js";

let made = 0;
const unique = Math.random().toString(36).slice(2); // a notebook may hold several viewers

function control(kind) {
  if (kind === "choice") return el("select");
  if (kind === "flag") return el("input", { type: "checkbox" });
  return el("input", { type: "text", class: kind, autocomplete: "off", spellcheck: "false" });
}

/**
 * `commit(value)` resolves to Python's reply. Choices are values, or [value, words].
 * While its text stands refused, a field is in `page.refused`, which holds back Run and Step.
 */
export function field(page, { label, kind, help, name }, commit) {
  const input = control(kind);
  const problem = el("p", { class: "problem", id: `pdp-${unique}-${made++}`, role: "alert" });
  input.id = `${problem.id}-input`;
  input.setAttribute("aria-describedby", problem.id);
  if (name) input.setAttribute("aria-label", name);
  const words = label && el("label", { for: input.id }, label);
  const node = el(
    "div",
    { class: `field ${kind}-field`, title: help },
    kind === "flag" ? [input, words] : [words, input],
    problem,
  );
  const listed = remembered();
  let truth;
  let isEdited = false; // the text is the user's, and must not be written over
  let unanswered = 0;

  function settle(error = "") {
    isEdited = Boolean(error) && input.type === "text";
    input.setAttribute("aria-invalid", Boolean(error));
    setText(problem, error);
    if (isEdited) page.refused.set(input, { error, revert: settle });
    else page.refused.delete(input);
    if (!isEdited) input[kind === "flag" ? "checked" : "value"] = truth;
    fitText();
  }

  const fitText = () => input.style.setProperty("--letters", input.value.length);

  input.addEventListener("input", () => {
    isEdited = true;
    fitText();
  });
  input.addEventListener("keydown", (event) => event.key === "Escape" && settle());
  input.addEventListener("blur", () => isEdited && input.value === String(truth) && settle());
  input.addEventListener("change", async () => {
    const value = kind === "flag" ? input.checked : input.value;
    const before = truth;
    unanswered++;
    const { error } = await commit(value);
    if (!error && truth === before) truth = value; // until its frame arrives
    if (!--unanswered) settle(error);
  });

  function show(value, choices) {
    if (choices) {
      listed(choices, () => {
        const pairs = choices.map((each) => (Array.isArray(each) ? each : [each, each]));
        input.replaceChildren(...pairs.map(([key, words]) => el("option", { value: key }, words)));
        input.value = value;
      });
    }
    const isNew = value !== truth;
    truth = value;
    if (isNew && !unanswered && !(isEdited && document.activeElement === input)) settle();
  }

  return { node, input, show };
}

/** A field for one of the viewer's settings. `choices(state)` makes it a menu. */
export function settingField(page, setting, label, choices, more = {}) {
  const kind = choices ? "choice" : more.kind;
  const made = field(page, { label, kind, ...more }, (value) =>
    page.ask("choose", { name: setting, value }),
  );
  page.on(["settings", "design"], (state) => made.show(state.settings[setting], choices?.(state)));
  return made.node;
}

/** A field for one of the options of a process or of the chosen pool, as the design describes it. */
export function optionField(page, process, option, label = option.name) {
  const made = field(page, { ...option, label, name: label ? null : option.name }, (value) =>
    process === "pool"
      ? page.ask("set_pool_option", { name: option.name, value })
      : page.ask("set_option", { process, name: option.name, value }),
  );
  const choices = option.kind === "choice" ? option.choices : null;
  return {
    node: made.node,
    show: ({ options }) => made.show(options[process][option.name], choices),
  };
}
