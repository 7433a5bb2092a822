// Files come and go through the browser, so the user chooses each one.
import { button, el, svg } from "./dom.js";
import { bytesOf } from "./numbers.js";

function download(name, content, type) {
  const href = URL.createObjectURL(new Blob([content], { type }));
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

const stemOf = (words) =>
  words
    .match(/[\p{L}\p{N}]+/gu)
    ?.join("_")
    .slice(0, 80) ?? "";

/** Asks Python for a file, and hands it to the user. */
export async function saveFrom(page, action) {
  const { result } = await page.act(action);
  if (result) download(result.name, bytesOf(result.content), "application/octet-stream");
}

/** All the drawings inside an element, one under another, as one SVG file. */
function figure(holder) {
  let [width, height] = [0, 0];
  const parts = [...holder.querySelectorAll("svg")].map((drawing) => {
    const part = drawing.cloneNode(true);
    part.removeAttribute("style");
    part.setAttribute("y", height);
    width = Math.max(width, drawing.viewBox.baseVal.width);
    height += drawing.viewBox.baseVal.height;
    return part;
  });
  const paper = svg("rect", { width, height, fill: "#fff" });
  const all = svg("svg", { width, height, viewBox: `0 0 ${width} ${height}` }, paper, parts);
  return parts.length ? new XMLSerializer().serializeToString(all) : null;
}

export function saveButton(page, holder, subject) {
  function save() {
    const content = figure(holder);
    if (!content) return page.complain("There is no figure to save yet.");
    // A tab's figures may lag behind a run, so they say for themselves what they show.
    const { design, values, [subject]: section } = page.state;
    const shown = section?.views?.map((view) => view.about).join(" and ") ?? values.about;
    const name = [design.name, subject, section?.pool, shown].filter(Boolean).map(stemOf);
    download(`${name.join("-")}.svg`, content, "image/svg+xml");
  }
  return button("Save figure", save, {
    class: "quiet",
    "aria-label": `Save figure of the ${subject}`,
  });
}

export function weightButtons(page) {
  const chooser = el("input", { type: "file", hidden: true, onchange: load });

  function load() {
    const [file] = chooser.files;
    if (file.size > page.largestFile) {
      page.complain(`${file.name} is too large to load from here. Use loadweights in Python.`);
    } else {
      const reader = new FileReader();
      reader.onerror = () => page.complain(`${file.name} could not be read.`);
      reader.onload = () => {
        page.act("load_weights", { name: file.name, content: reader.result.split(",")[1] ?? "" });
      };
      reader.readAsDataURL(file);
    }
    chooser.value = "";
  }

  const save = () => saveFrom(page, "save_weights");
  return [button("Load weights", () => chooser.click()), button("Save weights", save), chooser];
}
