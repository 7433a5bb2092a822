// The Python for what has been clicked.
import { button, el, setText } from "./dom.js";
import { saveFrom } from "./files.js";

const MOST_SHOWN = 1000; // lines; all are copied

const programOf = ({ entries, ending }) => [...entries, ending].join("\n");

export function pythonTab(page) {
  const code = el("pre", { class: "figures", tabindex: 0, "aria-label": "Python code" });
  const copied = el("p", { class: "hint", role: "status" });
  async function copy(text) {
    try {
      await navigator.clipboard.writeText(`${text}\n`);
      setText(copied, "Copied.");
    } catch {
      getSelection().selectAllChildren(code);
      setText(copied, "Press Ctrl-C to copy.");
    }
  }
  page.on(["python", "settings"], ({ python, settings }) => {
    if (settings.tab !== "python") return;
    const lines = programOf(python).split("\n").slice(-MOST_SHOWN);
    code.replaceChildren(...lines.map((line) => el("span", {}, `${line}\n`)));
    queueMicrotask(() => (code.scrollTop = code.scrollHeight)); // once the tab is unhidden
  });
  const save = button("Save checkpoint", () => saveFrom(page, "save_start"));
  const why = "The program starts from a checkpoint, which must be in its folder.";
  const needs = el("div", { class: "foot" }, el("p", { class: "hint" }, why), save);
  page.on(["python"], ({ python }) => {
    setText(copied, "Your clicks so far, as a program.");
    needs.hidden = !python.checkpoint;
  });
  const all = button("Copy all", () => copy(programOf(page.state.python)));
  const last = button("Copy last", () => copy(page.state.python.entries.at(-1)));
  return [code, needs, el("div", { class: "foot" }, copied, last, all)];
}
