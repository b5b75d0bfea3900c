// What the reader can do with the figure: point, zoom, search and save.

const scales = makeScales(sampleValues());
const view = { rows: everything(rows), cols: everything(cols), scale: scales[0], byLength: true, foundRows: new Set(), foundCols: new Set() };

function redraw() {
  const figure = drawFigure(view, { withTree: Boolean(nodes), withHeat: true, onScreen: true });
  const marks = svg("g", { class: "marks", fill: MARK, "fill-opacity": 0.12, stroke: MARK });
  const mark = box => marks.replaceChildren(...(box ? [svg("rect", box)] : []));
  fill(figure.picture, {}, [cellPointer(figure, mark), labelPointer(figure), nodes && branchPointer(figure, mark), marks]);
  figure.picture.addEventListener("pointerout", () => { mark(null); hideTip(); });
  hideTip();
  byId("figure").replaceChildren(figure.picture);
  byId("caption").textContent = figureCaption(view);
  byId("show-all").disabled = view.rows.hi - view.rows.lo === rows.files && view.cols.hi - view.cols.lo === cols.files;
}

function zoom(rowSpan, colSpan) {
  const widen = (axis, span) => ({ lo: binAt(axis, span.lo) * axis.bin, hi: Math.min(Math.ceil(span.hi / axis.bin) * axis.bin, axis.files) });
  view.rows = widen(rows, rowSpan);
  view.cols = widen(cols, colSpan);
  redraw();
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
    mark(boxOf(box, ...spans(anchor ?? cell, cell)));
    showTip(event, [cellText(cell.row, cell.col), binLabel(rows, cell.row), binLabel(cols, cell.col)]);
  };
  area.onpointerup = event => {
    const cell = cellUnder(event);
    if (anchor && (cell.row !== anchor.row || cell.col !== anchor.col)) zoom(...spans(anchor, cell));
  };
  area.onlostpointercapture = () => { anchor = null; };
  return area;
}

function labelPointer({ picture, labelBox: box }) {
  const area = svg("rect", { ...box, class: "names", fill: "transparent" });
  area.onpointermove = event => {
    const position = positionAt(view.rows, box.y, box.height, pointIn(picture, event).y);
    showTip(event, [labelAt(rows, position), nearestText(rows, position)]);
  };
  return area;
}

function branchPointer({ picture, treeBox, heatBox, drawn }, mark) {
  const area = svg("rect", { ...treeBox, class: "branches", fill: "transparent" });
  const cladeUnder = event => {
    const at = pointIn(picture, event), away = ({ from, x, y }) => Math.hypot(at.x - clamp(at.x, from, x), at.y - y);
    return drawn.reduce((best, branch) => away(branch) < away(best) ? branch : best, drawn[0])?.node;
  };
  area.onpointermove = event => {
    const clade = cladeUnder(event);
    if (!clade) return;
    mark(boxOf(heatBox, clade, clade));
    showTip(event, [counted(clade.hi - clade.lo, "file"), clade.parent && `Branch length ${digits(clade.length, 6)}`, clade.support && `Support ${clade.support}`]);
  };
  area.onclick = event => {
    const clade = cladeUnder(event);
    if (clade) zoom(clade, clade);
  };
  return area;
}

function search() {
  const wanted = simplify(byId("search").value.trim());
  const find = axis => new Set(axis.labels.flatMap((label, i) => wanted && simplify(label).includes(wanted) ? [i * axis.step] : []));
  view.foundRows = find(rows);
  view.foundCols = square ? view.foundRows : find(cols);
  const found = [...view.foundRows].map(position => [rows, position]);
  if (!square) for (const position of view.foundCols) found.push([cols, position]);

  const nearest = html("p", {});
  const buttons = found.slice(0, 8).map(([axis, position]) => {
    const button = html("button", { type: "button" }, labelAt(axis, position));
    button.onclick = () => {
      nearest.textContent = nearestText(axis, position);
      zoomAround(axis, position);
    };
    return button;
  });
  byId("matches").replaceChildren(...(wanted ? [...buttons, `${whole(found.length)} found`, nearest] : []));
  redraw();
}

// zoomAround shows a file among few enough others for their labels to be read.
function zoomAround(axis, position) {
  const files = Math.min(axis.files, 48), lo = clamp(position - (files >> 1), 0, axis.files - files), span = { lo, hi: lo + files };
  zoom(axis === rows ? span : view.rows, axis === cols ? span : view.cols);
}

function startFigure() {
  for (const control of document.querySelectorAll(".needs-tree")) control.hidden = !nodes;
  byId("scale").append(...scales.map(scale => html("option", {}, scale.name)));
  byId("scale").onchange = event => { view.scale = scales[event.target.selectedIndex]; redraw(); };
  byId("lengths").onchange = event => { view.byLength = event.target.checked; redraw(); };
  byId("show-all").onclick = () => zoom(everything(rows), everything(cols));
  byId("search").oninput = search;
  byId("controls").onsubmit = event => {
    event.preventDefault();
    byId("matches").querySelector("button")?.click();
  };
  const saver = (name, parts) => () => saveDrawing(drawFigure(view, parts).picture, name);
  byId("save-figure").onclick = saver("figure.svg", { withTree: true, withHeat: true });
  byId("save-tree").onclick = saver("tree.svg", { withTree: true });
  byId("save-heat").onclick = saver("heatmap.svg", { withHeat: true });
  redraw();
}
