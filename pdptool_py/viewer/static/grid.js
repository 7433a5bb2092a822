// Values as a grid of coloured cells, which can be read by pointer or by arrow keys.
import { SHADES, fillOf, isDark, levelOf } from "./colours.js";
import { INK, RULE, setAttribute, setText, svg, text } from "./dom.js";
import { brief, factorFor } from "./numbers.js";

export const NUMBERED = { width: 19, height: 12 }; // the smallest cell that holds a number
export const MOST_SHAPES = 4096; // more cells than this are drawn as a picture

export class Grid {
  /**
   * `width` and `height` are a cell's, and `leading` is the space under each line of cells.
   * `positions`, if given, has each cell's column and line, which need not be whole.
   * `describe(index, value)` words a cell, and `pick(index, event)`, if given, takes its clicks.
   */
  constructor(page, { label, ...shape }) {
    Object.assign(this, { page, leading: 0 }, shape);
    const { count, columns, width, height, leading, positions, pick } = this;
    this.lines = Math.ceil(count / columns);
    this.size = { width: columns * width, height: this.lines * (height + leading) };
    this.cursor = null;
    this.cells = svg(
      "g",
      Math.min(width, height) >= 7 ? { stroke: RULE, "stroke-width": 0.8 } : {},
    );
    this.signs = [INK, "#fff"].map((stroke) => svg("path", { stroke, "stroke-width": 1.2 }));
    this.ring = svg("rect", { width, height, fill: "none", stroke: "none", "stroke-width": 2 });
    const fontSize = Math.max(8.5, Math.min(12, width * 0.36, height * 0.72));
    const fits = width >= NUMBERED.width && height >= NUMBERED.height && count <= MOST_SHAPES;
    this.numbers = Array.from({ length: fits ? count : 0 }, (_, index) => {
      const { x, y } = this.corner(index);
      return text(x + width / 2, y + height / 2 + fontSize * 0.36, "");
    });
    const line = (_, place) => this.outline(place * columns, this.size.width);
    const outlines = positions
      ? positions.map((_, index) => this.outline(index))
      : leading
        ? Array.from({ length: this.lines }, line)
        : [this.outline(0, this.size.width, this.size.height)];
    this.area = svg("path", { d: outlines.join(""), fill: "none", "pointer-events": "all" });
    if (Math.min(width, height) < 7 && !positions) this.area.setAttribute("stroke", RULE);
    const attributes = {
      class: pick ? "grid pickable" : "grid",
      tabindex: 0,
      role: "application",
      "aria-label": label,
      onpointermove: (event) => this.point(this.under(event)),
      onpointerleave: () => this.point(null),
      onclick: (event) => this.choose(this.under(event), event),
      onfocus: () => this.node.matches(":focus-visible") && this.point(this.cursor ?? 0),
      onblur: () => this.point(null),
      onkeydown: (event) => this.press(event),
    };
    const numbers = svg("g", { "font-size": fontSize, "text-anchor": "middle" }, this.numbers);
    this.node = svg("g", attributes, this.cells, this.signs, numbers, this.ring, this.area);
  }

  corner(index) {
    const { columns, positions } = this;
    const [column, line] = positions?.[index] ?? [index % columns, Math.floor(index / columns)];
    return { x: column * this.width, y: line * (this.height + this.leading) };
  }

  outline(index, width = this.width, height = this.height) {
    const { x, y } = this.corner(index);
    return `M${x} ${y}h${width}v${height}h${-width}z`;
  }

  /** `scale` is the size of value that gets the deepest colour. */
  show(values, scale) {
    this.values = values;
    if (this.count > MOST_SHAPES) this.paintPicture(scale);
    else this.paintShapes(scale);
    this.numbers.forEach((number, index) => {
      const written = brief(values[index] / factorFor(scale));
      setText(number, this.width < 24 ? written.replace("−", "-") : written);
      setAttribute(number, "fill", isDark(values[index], scale) ? "#fff" : INK);
    });
    if (this.cursor !== null) this.point(this.cursor);
  }

  // One path per colour keeps a pool of thousands as quick to draw as a pool of seven.
  paintShapes(scale) {
    const { width, height, values } = this;
    const hasSigns = !this.numbers.length && Math.min(width, height) >= 7;
    const outlines = new Map();
    const signs = ["", ""]; // on pale cells, and on dark ones
    for (let index = 0; index < this.count; index++) {
      const level = levelOf(values[index], scale);
      outlines.set(level, (outlines.get(level) ?? "") + this.outline(index));
      if (hasSigns && values[index] < 0) {
        const { x, y } = this.corner(index);
        signs[Number(isDark(values[index], scale))] += `M${x + width / 2 - 2} ${y + height / 2}h4`;
      }
    }
    const paths = [...outlines].map(([level, d]) => svg("path", { d, fill: fillOf(level) }));
    this.cells.replaceChildren(...paths);
    this.signs.forEach((path, shade) => setAttribute(path, "d", signs[shade]));
  }

  paintPicture(scale) {
    const canvas = document.createElement("canvas");
    Object.assign(canvas, { width: this.columns, height: this.lines });
    const picture = new ImageData(this.columns, this.lines);
    for (let index = 0; index < this.count; index++) {
      picture.data.set(SHADES[levelOf(this.values[index], scale)], 4 * index);
      picture.data[4 * index + 3] = 255;
    }
    canvas.getContext("2d", { willReadFrequently: true }).putImageData(picture, 0, 0);
    const look = { preserveAspectRatio: "none", "image-rendering": "pixelated" };
    if (!this.cells.firstChild) this.cells.append(svg("image", { ...this.size, ...look }));
    this.cells.firstChild.setAttribute("href", canvas.toDataURL());
  }

  /** The cell nearest to the pointer. */
  under({ clientX, clientY }) {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(
      this.area.getScreenCTM().inverse(),
    );
    const [across, down] = [x / this.width, y / (this.height + this.leading)];
    if (this.positions) {
      const middle = this.height / (this.height + this.leading) / 2;
      const gaps = this.positions.map(([column, line]) =>
        Math.hypot(column + 0.5 - across, line + middle - down),
      );
      return gaps.indexOf(Math.min(...gaps));
    }
    const within = (place, count) => Math.max(0, Math.min(count - 1, Math.floor(place)));
    const index = within(down, this.lines) * this.columns + within(across, this.columns);
    return index < this.count ? index : null;
  }

  point(index) {
    this.cursor = index;
    this.ring.setAttribute("stroke", index === null ? "none" : INK);
    if (index === null || !this.values) return this.page.tip.hide();
    for (const [name, value] of Object.entries(this.corner(index))) {
      this.ring.setAttribute(name, value);
    }
    this.page.tip.show(this.ring, this.describe(index, this.values[index]));
  }

  choose(index, event) {
    if (index !== null) this.pick?.(index, event);
  }

  press(event) {
    const { columns, count } = this;
    const moves = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns };
    const move = { ...moves, Home: -count, End: count }[event.key];
    if (move) this.point(Math.max(0, Math.min(count - 1, (this.cursor ?? 0) + move)));
    else if (event.key === "Enter" || event.key === " ") this.choose(this.cursor ?? 0, event);
    else return;
    event.preventDefault();
  }
}

export const unitName = (pool, unit) =>
  pool.labels[unit] ? `${pool.name} ${pool.labels[unit]}` : `${pool.name}[${unit}]`;
