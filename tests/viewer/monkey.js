// Each turn picks one of the controls that are on show, and works it as a hasty student might.
async (draws) => {
  const texts = ["1", "3", "0.1", "0", "-1", "", "abc", "1e9", "2.5", "btx", "b p v", "1 0", "<b>"];
  const groups = [
    ".presses button",
    ".presses button",
    "[role=tab]",
    "button",
    "select",
    "input",
    ".grid",
    ".inspector button",
    ".buttons button, .compare button",
  ];
  const from = (choices, draw) => choices[Math.floor(draw * choices.length)];
  for (const [group, which, what] of draws) {
    const all = [...document.querySelectorAll(from(groups, group))];
    const usable = (node) => node.checkVisibility() && !/Load weights/.test(node.textContent);
    const node = from(all.filter(usable), which);
    if (!node) continue;
    if (node.matches(".grid")) {
      const box = node.getBoundingClientRect();
      const where = { clientX: box.x + what * box.width, clientY: box.y + box.height / 2 };
      for (const kind of ["pointermove", "click"])
        node.dispatchEvent(new PointerEvent(kind, where));
    } else if (node.matches("select, [type=text]")) {
      node.value =
        from(node.options ? [...node.options].map((each) => each.value) : texts, what) ?? "";
      for (const kind of ["input", "change"]) node.dispatchEvent(new Event(kind));
    } else node.click();
    await new Promise((resolve) => setTimeout(resolve, what < 0.3 ? 0 : 12));
  }
};
