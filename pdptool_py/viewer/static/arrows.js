// The projections between the cards. A copy is dashed, and one that skips a row goes around.
import { FAINT, svg, text } from "./dom.js";

const COLOUR = "#7b8794";
const middle = (card) => card.x + card.width / 2;

function head([fromX, fromY], [x, y]) {
  const angle = (Math.atan2(y - fromY, x - fromX) * 180) / Math.PI;
  const transform = `translate(${x} ${y}) rotate(${angle})`;
  return svg("path", { d: "M0 0L-8 4L-8 -4z", fill: COLOUR, transform });
}

/** Where a straight arrow meets a card: towards the other card, but clear of the corners. */
function meeting(card, other) {
  const lean = (middle(other) - middle(card)) * 0.35;
  const reach = card.width / 2 - 12;
  const x = middle(card) + Math.max(-reach, Math.min(reach, lean));
  return [x, other.level > card.level ? card.y - 1 : card.y + card.height + 1];
}

/** From a card out to the lane at one side of the drawing. */
function wayOut(card, other, side, lane, gap) {
  if (card.outermost[side]) {
    const y = card.y + card.height / 2;
    return [
      [side === "left" ? card.x - 1 : card.x + card.width + 1, y],
      [lane, y],
    ];
  }
  const isUp = other.level > card.level;
  const x = middle(card) + (side === "left" ? -1 : 1) * (card.width / 2 - 10);
  const y = isUp ? card.band.top - gap / 2 : card.band.bottom + gap / 2;
  return [
    [x, isUp ? card.y : card.y + card.height],
    [x, y],
    [lane, y],
  ];
}

function route(from, to, copies, { cards, gap }, lanes) {
  if (from === to) {
    const [x, y] = [from.x + from.width + 1, from.y + 8];
    return [
      [x, y],
      [x + 13, y],
      [x + 13, y + 15],
      [x, y + 15],
    ];
  }
  if (from.level === to.level && Math.abs(from.place - to.place) === 1 && !copies) {
    const y = Math.max(from.y, to.y) + Math.min(from.height, to.height) / 2 + 8;
    const edge = (card, other) => (other.x > card.x ? card.x + card.width + 1 : card.x - 1);
    return [
      [edge(from, to), y],
      [edge(to, from), y],
    ];
  }
  if (from.level === to.level) {
    const y = from.band.top - Math.min(gap / 2, 14);
    return [
      [middle(from), from.y],
      [middle(from), y],
      [middle(to), y],
      [middle(to), to.y],
    ];
  }
  if (!copies && Math.abs(from.level - to.level) === 1)
    return [meeting(from, to), meeting(to, from)];
  const [low, high] = [from.level, to.level].sort((a, b) => a - b);
  const passed = [...cards.values()].filter((card) => card.level >= low && card.level <= high);
  const side =
    copies || (to.outermost.left && from.outermost.left && !from.outermost.right)
      ? "left"
      : "right";
  const offset = 15 + 6 * (lanes[side]++ % 3);
  const lane =
    side === "left"
      ? Math.min(...passed.map((card) => card.x)) - offset
      : Math.max(...passed.map((card) => card.x + card.width)) + offset;
  return [...wayOut(from, to, side, lane, gap), ...wayOut(to, from, side, lane, gap).reverse()];
}

/** Over the first stretch if there is room, or else along the second. */
function caption([[startX], [x, y], [, endY]]) {
  const place =
    startX - x > 36
      ? `translate(${(startX + x) / 2} ${y - 5})`
      : `translate(${x - 5} ${(y + endY) / 2}) rotate(-90)`;
  return text(0, 0, "copy", { fill: FAINT, "text-anchor": "middle", transform: place });
}

export function arrows(design, arrangement) {
  const lanes = { left: 0, right: 0 };
  const key = (from, to) => `${from} ${to}`;
  const weighted = design.projections.filter((each) => !each.copies);
  const pairs = new Set(weighted.map((each) => key(each.from, each.to)));
  return design.projections.map(({ from, to, copies }) => {
    const [sender, receiver] = [from, to].map((index) => arrangement.cards.get(index));
    const isMutual = !copies && from !== to && pairs.has(key(to, from));
    if (!sender || (isMutual && from > to)) return null;
    const points = route(sender, receiver, copies, arrangement, lanes);
    const line = { fill: "none", stroke: COLOUR, "stroke-width": 1.4, "stroke-linejoin": "round" };
    return [
      svg("polyline", { points: points.join(" "), ...line, "stroke-dasharray": copies && "5 4" }),
      head(points.at(-2), points.at(-1)),
      isMutual && head(points[1], points[0]),
      copies && caption(points),
    ];
  });
}
