// What the tabs with figures have in common.
import { el, remembered, room, text, textWidth } from "./dom.js";

/** A drawing's title. Long ones are set smaller, so that they are whole. */
export function heading(words, width) {
  const size = Math.min(12, (12 * width) / textWidth(words, 12, 600));
  return text(0, 14, words, { "font-size": size, "font-weight": 600, class: "heading" });
}

export const when = ({ about }) => about.charAt(0).toUpperCase() + about.slice(1);

/** The parts of a title that are not empty. */
export const titled = (...parts) => parts.filter(Boolean).join(" · ");

/**
 * A scrolling holder for a tab's figures, drawn only while the tab is open.
 * `outline(section)` is what the figures' shapes depend on; `draw(section, width)` makes them,
 * as a list of {node, show}; and each `show(section)` fills in what may have changed since.
 */
export function figures(page, tab, outline, draw) {
  const holder = el("div", { class: "figures" });
  const drawn = remembered();
  page.on([tab, "design", "settings", "values", "size"], (state) => {
    const section = state[tab];
    const width = state.settings.tab === tab && Math.floor(room(holder).width) - 2;
    if (!(width > 0)) return;
    const key = [width, state.design.pools, section.problem ?? outline(section)];
    const made = drawn(key, () => {
      const problem = { node: el("p", { class: "hint" }, section.problem) };
      const parts = section.problem ? [problem] : draw(section, width);
      holder.replaceChildren(...parts.map((part) => part.node));
      page.tip.hide();
      return parts;
    });
    for (const part of made) {
      if (part.shown !== section || part.followsStep) part.show?.(section);
      part.shown = section;
    }
  });
  return holder;
}
