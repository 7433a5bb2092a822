// Making elements. Strings always become text nodes, so users' names are never markup.

export const INK = "#1f2933";
export const FAINT = "#5b6773";
export const RULE = "#d5dae0";
const FONT = "Inter, system-ui, -apple-system, 'Segoe UI', Roboto, Arial, sans-serif";
const BASE_SIZE = 13; // drawings are measured as if the page's text were this size

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...children.flat(2).filter((child) => child || child === 0));
  return node;
}

export const el = (tag, attributes = {}, ...children) =>
  filled(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const button = (label, onclick, attributes = {}) =>
  el("button", { type: "button", onclick, ...attributes }, label);

/** A click handler for which a double click is one click. */
export const once = (act) => (event) => event.detail > 1 || act();

export const text = (x, y, content, attributes = {}) =>
  svg("text", { x, y, ...attributes }, String(content));

export const at = (x, y, ...children) =>
  svg("g", { transform: `translate(${x} ${y})` }, ...children);

export function setText(node, content) {
  if (node.textContent !== content) node.textContent = content;
}

/** Setting an attribute, even to the value that it has, makes the browser draw it again. */
export function setAttribute(node, name, value) {
  if (node.getAttribute(name) !== String(value)) node.setAttribute(name, value);
}

/** A drawing. All its styling is in attributes, so that it looks the same when saved. */
export function sheet(width, height, label, ...children) {
  const size = { viewBox: `0 0 ${width} ${height}`, width, height };
  const face = svg("g", { "font-family": FONT, "font-size": 11, fill: INK }, ...children);
  const node = svg("svg", { ...size, role: "group", "aria-label": label }, face);
  node.style.width = `${width / BASE_SIZE}em`;
  return node;
}

/** The space inside an element, in a drawing's units. */
export function room(node) {
  const scale = parseFloat(getComputedStyle(node).fontSize) / BASE_SIZE || 1;
  return { width: node.clientWidth / scale, height: node.clientHeight / scale };
}

const ruler = document.createElement("canvas").getContext("2d");

export function textWidth(content, size = 11, weight = 400) {
  ruler.font = `${weight} ${size}px ${FONT}`;
  return ruler.measureText(content).width;
}

export const shortened = (content, most) =>
  content.length > most ? `${content.slice(0, most - 1)}…` : content;

/** Keeps what was built until it is asked for with another key, so focus and hover survive. */
export function remembered() {
  let last, built;
  return (key, build) => {
    const now = JSON.stringify(key);
    if (now !== last) [built, last] = [build(), now];
    return built;
  };
}
