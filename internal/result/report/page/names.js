// The names at the tips of a tree, or along a side of the heat map.

const SMALLEST_ROW = 7; // pixels, for a row to have its name

// nameAt is a file's cell in the column chosen for names, or else its label.
const nameAt = (view, axis, position) => axis === cols && view.names && cellOf(view.names, position) || labelAt(axis, position);

function nearestText(view, axis, position) {
  const nearest = axis.nearest?.[position] ?? -1;
  if (nearest < 0) return "";
  return `Nearest: ${nameAt(view, axis === rows ? cols : rows, nearest)}, at ${valueName} ${digits(axis.nearestValue[position], 10)}`;
}

function wedgeSize(column, { lo, hi }) {
  const blanks = column.of.slice(lo, hi).filter(group => group === BLANK).length;
  return whole(hi - lo - blanks) + (blanks > 0 ? ` + ${whole(blanks)} blank` : "");
}

// chooseNames picks the names for an outline whose rows are pitch pixels apart: all
// if they fit, and otherwise those of wedges and of what the search found, where they fit.
function chooseNames(view, axis, outline, pitch, widest) {
  const found = axis === rows ? view.foundRows : view.foundCols, all = pitch >= SMALLEST_ROW;
  const size = all ? round(Math.min(pitch * 0.95, Math.max(pitch * 0.8, 10), 13)) : 11, items = [];
  for (const { node, top, bottom, group } of outline.tips) {
    const row = (top + bottom) / 2, wedge = group !== null;
    let marked = false;
    for (let position = node.lo; position < node.hi; position++) marked ||= found.has(position);
    if (!all && !((marked || wedge) && (row - (items.at(-1)?.row ?? -Infinity)) * pitch >= size)) continue;
    const text = wedge ? `${fitText(outline.collapse.groups[group], size, widest - 40)} (${wedgeSize(outline.collapse, node)})`
      : fitText(nameAt(view, axis, node.lo), size, widest);
    items.push({ row, marked, wedge, text });
  }
  return { size, items, width: items.reduce((width, { text, wedge }) => Math.max(width, textWidth(text, size) * (wedge ? 1.12 : 1) + 14), 6) };
}

function drawNames({ size, items }, frame, x, kind = "labels") {
  return svg("g", { class: kind, "font-size": size }, items.map(({ row, marked, wedge, text }) =>
    svg("text", { ...frame.text(x + 6, row, size), fill: marked ? MARK : INK, ...wedge && { "font-weight": "bold" } }, text)));
}
