// What pointing at the figure shows, and what clicking or dragging on it does.

// addPointers lays the areas that answer the pointer over a figure.
function addPointers(figure) {
  const marks = svg("g", { class: "marks", fill: MARK, "fill-opacity": 0.12, stroke: MARK });
  const mark = shape => marks.replaceChildren(...(shape ? [shape] : []));
  fill(figure.picture, {}, [figure.heatBox && cellPointer(figure, mark), namePointer(figure), figure.clades && branchPointer(figure, mark), marks]);
  figure.picture.addEventListener("pointerout", () => { mark(null); hideTip(); });
}

function binName(axis, bin) {
  const first = bin * axis.bin, others = Math.min(axis.bin, axis.files - first) - 1;
  return nameAt(view, axis, first) + (others > 0 ? ` and ${whole(others)} more` : "");
}

// boxOf gives the part of the heat map that shows some rows and columns.
function boxOf(heat, rowSpan, colSpan) {
  const along = (span, pixels, position) => (clamp(position, span.lo, span.hi) - span.lo) / (span.hi - span.lo) * pixels;
  const x = along(view.cols, heat.width, colSpan.lo), y = along(view.rows, heat.height, rowSpan.lo);
  return { x: heat.x + x, y: heat.y + y, width: along(view.cols, heat.width, colSpan.hi) - x, height: along(view.rows, heat.height, rowSpan.hi) - y };
}

function cellText(row, col) {
  const value = cellAt(row, col);
  if (value === FAILED) return summarised ? "A pair failed" : "Failed";
  return Number.isFinite(value) ? `${capital(summarised ? `mean ${valueName}` : valueName)} ${digits(value, 10)}` : "No value";
}

function cellPointer({ picture, heatBox: box }, mark) {
  const area = svg("rect", { ...box, class: "cells", fill: "transparent" });
  const cellUnder = event => {
    const { x, y } = pointIn(picture, event);
    return { row: binAt(rows, positionAt(view.rows, box.y, box.height, y)), col: binAt(cols, positionAt(view.cols, box.x, box.width, x)) };
  };
  const between = (axis, a, b) => ({ lo: Math.min(a, b) * axis.bin, hi: (Math.max(a, b) + 1) * axis.bin });
  const spans = (a, b) => [between(rows, a.row, b.row), between(cols, a.col, b.col)];
  let anchor = null;
  area.onpointerdown = event => {
    if (event.button !== 0) return;
    event.preventDefault();
    anchor = cellUnder(event);
    area.setPointerCapture(event.pointerId);
  };
  area.onpointermove = event => {
    const cell = cellUnder(event);
    mark(svg("rect", boxOf(box, ...spans(anchor ?? cell, cell))));
    showTip(event, [cellText(cell.row, cell.col), binName(rows, cell.row), binName(cols, cell.col)]);
  };
  area.onpointerup = event => {
    const cell = cellUnder(event);
    if (anchor && (cell.row !== anchor.row || cell.col !== anchor.col)) zoom(...spans(anchor, cell));
  };
  area.onlostpointercapture = () => { anchor = null; };
  return area;
}

function fileLines(position) {
  const name = nameAt(view, rows, position), label = labelAt(rows, position);
  const columns = square ? shownColumns(view).filter(column => column !== view.names && cellOf(column, position)) : [];
  return [name, label !== name && label, ...columns.map(column => `${column.name}: ${cellOf(column, position)}`), nearestText(view, rows, position)];
}

function namePointer({ picture, frame, outline, treeEnd, namesEnd }) {
  const area = svg("path", { d: frame.band(treeEnd, namesEnd, 0, outline.height), class: "names", fill: "transparent" });
  area.onpointermove = event => {
    const { row } = frame.placeOf(pointIn(picture, event));
    const { node, group } = outline.tips.find(tip => row < tip.bottom) ?? outline.tips.at(-1);
    showTip(event, group === null ? fileLines(node.lo) : [outline.collapse.groups[group], counted(node.hi - node.lo, "file")]);
  };
  return area;
}

function branchPointer({ picture, frame, outline, clades, treeEnd, namesEnd, heatBox }, mark) {
  const area = svg("path", { d: frame.band(0, treeEnd, 0, outline.height), class: "branches", fill: "transparent" });
  const cladeUnder = event => {
    const at = frame.placeOf(pointIn(picture, event));
    const away = ({ from, to, row }) => Math.hypot(at.x - clamp(at.x, from, to), (at.row - row) * frame.pitchAt(at.x));
    return clades.reduce((best, clade) => away(clade) < away(best) ? clade : best, clades[0]);
  };
  area.onpointermove = event => {
    const { node, x } = cladeUnder(event) ?? {};
    if (!node) return;
    const tips = outline.tips.filter(tip => tip.node.lo >= node.lo && tip.node.hi <= node.hi);
    mark(heatBox ? svg("rect", boxOf(heatBox, node, node)) : svg("path", { d: frame.band(x, namesEnd, tips[0].top, tips.at(-1).bottom) }));
    showTip(event, [counted(node.hi - node.lo, "file"), node.parent && `Branch length ${digits(node.length, 6)}`, node.support && `Support ${node.support}`]);
  };
  area.onclick = event => {
    const { node } = cladeUnder(event) ?? {};
    if (node) zoom(node, node);
  };
  return area;
}
