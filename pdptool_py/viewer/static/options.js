// Every option of the network's program, with its meaning.
import { el, remembered } from "./dom.js";
import { field, optionField } from "./fields.js";

const TITLES = { train: "Training options", test: "Test options", pool: "Pool options" };

export function optionsTab(page) {
  const holder = el("div", { class: "figures" });
  const built = remembered();
  const pool = field(page, { label: "pool", kind: "choice" }, (value) =>
    page.ask("choose", { name: "options_pool", value }),
  );
  page.on(["design", "options"], (state) => {
    const { options, processes, pools } = state.design;
    const fields = built(options, () => {
      const made = [];
      const row = (process) => (option) => {
        const each = optionField(page, process, { ...option, help: null });
        each.node.insertBefore(el("span", { class: "hint" }, option.help), each.node.lastChild);
        made.push(each);
        return each.node;
      };
      const group = (process) =>
        el(
          "fieldset",
          { name: process },
          el("legend", {}, TITLES[process]),
          process === "pool" && pool.node,
          options[process].map(row(process)),
        );
      holder.replaceChildren(
        ...[...processes, ...(options.pool.length ? ["pool"] : [])].map(group),
      );
      return made;
    });
    for (const each of fields) each.show(state);
    pool.show(
      state.options.pool.name,
      pools.slice(1).map(({ name }) => name),
    );
  });
  let reached;
  page.on(["wanted", "settings"], ({ wanted, settings }) => {
    if (settings.tab !== "options" || wanted === reached) return;
    reached = wanted;
    const group = holder.querySelector(`[name=${wanted.process}]`);
    // Once the tab has been unhidden, but before anyone can start typing in it.
    queueMicrotask(() => {
      holder.scrollTop = group.offsetTop - holder.firstChild.offsetTop;
      group.elements[0]?.focus({ preventScroll: true });
    });
  });
  return holder;
}
