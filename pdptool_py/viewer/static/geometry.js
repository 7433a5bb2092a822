// Where each pool's card goes, at the largest size of unit that fits the room.
import { shortened, textWidth } from "./dom.js";
import { NUMBERED } from "./grid.js";

export const PAD = 8;
export const TITLE = 21;
export const SLANT = 50; // degrees
const LABEL_LINE = 14;
const BETWEEN = 18;
const LEAST_GAP = 18; // between rows
const ROOMY = 40; // the width of a numbered unit, where there is room
const TARGET_CAPTION = 32;
const MOST_WRITTEN = 120; // units, for a pool to have names and numbers
const SIZES = [46, 42, 38, 34, 31, 28, 25, 22, 20, 18, 16, 14, 12, 11, 10, 8, 7, 6, 5, 4, 3, 2];
// What is written at the units, from most to least. The first that fits is drawn.
const DETAILS = [
  { hasNames: true, hasNumbers: true },
  { hasNames: true, hasNumbers: false },
  { hasNames: false, hasNumbers: true },
  { hasNames: false, hasNumbers: false },
];

export const labelsOf = (pool) => pool.labels.map((label) => shortened(label, 10));

export const title = (pool) => [shortened(pool.name, 24), ...pool.traits.map((t) => ` · ${t}`)];

function card(pool, index, size, labelWidths, hasNumbers) {
  const [name, ...traits] = title(pool);
  const each = { pool, index, size, labelWidths, columns: pool.shown, isSlanted: false };
  each.titleWidth = textWidth(name, 12, 600) + textWidth(traits.join(""));
  each.hasNumbers = hasNumbers && pool.shown <= MOST_WRITTEN;
  return shaped(each, Infinity);
}

/** Works out a card's size, with units at most `most` wide if their names and numbers allow. */
function shaped(each, most) {
  const { pool, size, labelWidths, hasNumbers, isSlanted } = each;
  const angle = (SLANT * Math.PI) / 180;
  const longest = Math.max(0, ...labelWidths);
  const least = Math.max(
    hasNumbers ? NUMBERED.width : longest ? NUMBERED.height : size,
    longest && !isSlanted ? Math.ceil(longest) + 4 : 0,
  );
  const wanted = pool.shown <= MOST_WRITTEN && !pool.positions ? Math.max(size, ROOMY) : size;
  const width = Math.max(least, Math.min(wanted, most));
  const height = Math.min(size, width);
  const overhang = (label, unit) =>
    label * Math.cos(angle) - ((unit % each.columns) + 0.5) * width - 2;
  const labelHeight =
    longest && (isSlanted ? Math.ceil(each.longestInRow * Math.sin(angle)) + 5 : LABEL_LINE);
  const lines = Math.ceil(pool.shown / each.columns);
  const [across, down] = pool.positions
    ? [0, 1].map((axis) => Math.max(...pool.positions.map((place) => place[axis])) + 1)
    : [Math.ceil(pool.shown / lines), lines];
  // A target sits on top of its unit, unless the pool is drawn as a picture.
  const isPaired = pool.has_target && !pool.positions && height >= 7;
  const targetLine = isPaired ? Math.min(height, 24) + 2 : 0;
  const leading = labelHeight + targetLine + (isPaired && lines > 1 && !longest ? 4 : 0);
  const block = down * (height + leading) - (leading - labelHeight);

  each.cell = { width, height, leading };
  if (!pool.positions) each.columns = across;
  each.unitsTop = TITLE + (isPaired ? targetLine : pool.has_target ? block + 4 : 0);
  each.targetCell = isPaired
    ? { width, height: targetLine - 2, leading: height + leading - targetLine + 2 }
    : each.cell;
  each.indent = Math.max(
    pool.has_target ? TARGET_CAPTION : 0,
    ...(isSlanted ? labelWidths.map(overhang) : []),
  );
  each.unitsWidth = across * width;
  each.width = Math.max(each.indent + each.unitsWidth, each.titleWidth, 40) + 2 * PAD;
  each.height = each.unitsTop + block + (longest ? 3 : PAD);
  return each;
}

const widthOf = (row) => row.reduce((sum, each) => sum + each.width + BETWEEN, -BETWEEN);
const heightOf = (row) => Math.max(...row.map((each) => each.height));
const canWrap = (each) => each.columns > 1 && !each.pool.positions;

function narrowed(row, width) {
  for (let most = SIZES[0]; most >= NUMBERED.height; most--) {
    if (widthOf(row.map((each) => shaped(each, most))) <= width) return true;
  }
  return false;
}

/** Narrows the units, then slants their names, and then wraps the widest pools. */
function squeeze(row, width) {
  if (narrowed(row, width)) return;
  const longestInRow = Math.max(0, ...row.flatMap((each) => each.labelWidths));
  for (const each of row) {
    const isWide = each.labelWidths.some((label) => label > NUMBERED.height);
    Object.assign(each, { longestInRow, isSlanted: canWrap(each) && isWide });
  }
  if (narrowed(row, width)) return;
  while (widthOf(row) > width) {
    const [widest] = row.filter(canWrap).sort((a, b) => b.width - a.width);
    if (!widest) return;
    widest.columns--;
    shaped(widest, 0);
  }
  narrowed(row, width);
}

function fitted(design, { width, height }) {
  const labelWidths = design.pools.map((pool) =>
    pool.shown > MOST_WRITTEN ? [] : labelsOf(pool).map((label) => textWidth(label, 10.5)),
  );
  const mostUnits = Math.max(...design.pools.map((pool) => pool.shown));
  const isBroken = ({ pool, columns, cell, labelWidths }) =>
    columns < pool.shown && cell.height > 18 && (pool.shown <= 16 || labelWidths.length);
  let rows;
  for (const { hasNames, hasNumbers } of DETAILS) {
    for (const size of SIZES) {
      const make = (index) => {
        const pool = design.pools[index];
        // A few units stay legible beside a pool of thousands.
        const legible = Math.min(18, Math.floor(size * Math.sqrt(mostUnits / pool.shown)));
        const names = hasNames ? labelWidths[index] : [];
        return card(pool, index, Math.max(size, legible), names, hasNumbers);
      };
      const isCramped = (each) =>
        each.size < NUMBERED.height && (each.hasNumbers || each.labelWidths.length);
      rows = design.rows.map((row) => row.map(make));
      if (rows.flat().some(isCramped)) break;
      for (const row of rows) squeeze(row, width);
      const needed = rows.reduce((sum, row) => sum + heightOf(row) + LEAST_GAP, -LEAST_GAP);
      const fits = needed <= height && rows.every((row) => widthOf(row) <= width);
      if (fits && !rows.flat().some(isBroken)) return rows;
    }
  }
  return rows;
}

/** At each side, for the arrows that go around the cards. */
function marginFor({ rows, projections }) {
  const level = (pool) => rows.findIndex((row) => row.includes(pool));
  const goesAround = ({ from, to, copies }) =>
    copies || (from > 0 && Math.abs(level(from) - level(to)) > 1);
  return projections.some(goesAround) ? 30 : 15;
}

/** The cards, by pool; each has x, y, width, height and its row. */
export function arrange(design, room) {
  const margin = marginFor(design);
  const rows = fitted(design, { ...room, width: room.width - 2 * margin });
  const used = rows.reduce((sum, row) => sum + heightOf(row), 0);
  const gap = Math.max(LEAST_GAP, Math.min(64, (room.height - used) / (rows.length - 1 || 1)));
  const needed = used + gap * (rows.length - 1);
  const width = Math.max(room.width, ...rows.map((row) => widthOf(row) + 2 * margin));
  const height = Math.max(room.height, needed);
  const cards = new Map();
  let floor = (height + needed) / 2;
  rows.forEach((row, level) => {
    const spare = width - 2 * margin - widthOf(row);
    const extra = row.length > 1 ? Math.min(30, spare / (row.length - 1)) : 0;
    let x = (width - widthOf(row) - extra * (row.length - 1)) / 2;
    const band = { top: floor - heightOf(row), bottom: floor };
    row.forEach((each, place) => {
      const y = level === 0 && rows.length > 1 ? band.top : floor - each.height;
      Object.assign(each, { x: Math.round(x), y: Math.round(y), level, place, band });
      each.outermost = { left: place === 0, right: place === row.length - 1 };
      cards.set(each.index, each);
      x += each.width + BETWEEN + extra;
    });
    floor = band.top - gap;
  });
  return { cards, gap, width, height };
}
