// Blue for negative and orange for positive, a pair that every kind of colour blindness separates.
import { FAINT, INK, RULE, svg, text, textWidth } from "./dom.js";
import { factorFor, rounded } from "./numbers.js";

const STEPS = 32;
const NEGATIVE = [
  [255, 255, 255],
  [176, 210, 238],
  [74, 144, 204],
  [18, 76, 142],
];
const POSITIVE = [
  [255, 255, 255],
  [254, 209, 158],
  [243, 138, 54],
  [184, 66, 8],
];
const MISSING = [228, 231, 235];

function blend(stops, share) {
  const place = share * (stops.length - 1);
  const low = Math.min(Math.floor(place), stops.length - 2);
  return stops[low].map((part, i) => Math.round(part + (stops[low + 1][i] - part) * (place - low)));
}

/** By level: from most negative to most positive, and then the shade for no value. */
export const SHADES = Array.from({ length: 2 * STEPS + 1 }, (_, level) =>
  blend(level < STEPS ? NEGATIVE : POSITIVE, Math.abs(level - STEPS) / STEPS),
).concat([MISSING]);

export const fillOf = (level) => `rgb(${SHADES[level].join(",")})`;

export function levelOf(value, scale) {
  if (Number.isNaN(value)) return SHADES.length - 1;
  return STEPS + Math.round(Math.max(-1, Math.min(1, value / scale)) * STEPS);
}

export const isDark = (value, scale) => Math.abs(value) > 0.78 * scale;

/** For categories: after Okabe and Ito, darkened to be legible as text. */
export const KINDS = ["#0b62a4", "#c4500a", "#00795a", "#a8447f", "#1f2933", "#946c00", "#3d8fbd"];

/** The key to the colours and the numbers. Its right edge is at 0. */
export function legend(scale) {
  const [low, high, factor] = [rounded(-scale), `+${rounded(scale)}`, factorFor(scale)];
  const left = -textWidth(high, 10) - 72;
  const swatches = Array.from({ length: 17 }, (_, i) =>
    svg("rect", { x: left + i * 4, y: 0, width: 4.5, height: 9, fill: fillOf((i * STEPS) / 8) }),
  );
  const bold = { fill: INK, "font-weight": 600 };
  return svg(
    "g",
    { "font-size": 10, fill: FAINT, "text-anchor": "end", class: "legend" },
    swatches,
    svg("rect", { x: left, y: 0, width: 68.5, height: 9, fill: "none", stroke: RULE }),
    text(left - 4, 8, low),
    text(0, 8, high),
    factor !== 1 && text(left - textWidth(low, 10) - 12, 8, `cells × ${rounded(factor)}`, bold),
  );
}
