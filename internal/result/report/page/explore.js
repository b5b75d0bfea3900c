// The view: what the figure shows now, and how searching and zooming change it.

const scales = makeScales(sampleValues());
const view = {
  rows: everything(rows), cols: everything(cols), foundRows: new Set(), foundCols: new Set(),
  layout: clearestLayout(), scale: scales[0], branches: nodes && clearestScale(),
  ...firstColumns(data.metadata), collapse: null,
};

function redraw() {
  const figure = view.layout.draw(view, { onScreen: true });
  addPointers(figure);
  hideTip();
  byId("figure").replaceChildren(figure.picture);
  byId("caption").textContent = figureCaption(view, figure);
  updateControls();
}

// zoom shows whole cells of any heat map.
function zoom(rowSpan, colSpan) {
  const widen = ({ bin, files }, { lo, hi }) => view.layout === layouts.heat ? { lo: lo - lo % bin, hi: Math.min(Math.ceil(hi / bin) * bin, files) } : { lo, hi };
  view.rows = widen(rows, rowSpan);
  view.cols = widen(cols, colSpan);
  redraw();
}

// zoomAround shows a file among few enough others for their names to be read.
function zoomAround(axis, position) {
  const files = Math.min(axis.files, 48), lo = clamp(position - (files >> 1), 0, axis.files - files), span = { lo, hi: lo + files };
  zoom(axis === rows ? span : view.rows, axis === cols ? span : view.cols);
}

// showInFigure marks one file, and brings it into sight.
function showInFigure(position) {
  view.foundRows = view.foundCols = new Set([position]);
  view.collapse = null;
  zoomAround(rows, position);
  byId("result").scrollIntoView();
}

function search() {
  const wanted = simplify(byId("search").value.trim());
  const texts = (axis, position) => [labelAt(axis, position), nameAt(view, axis, position)];
  const find = axis => new Set(wanted ? indexes(axis.files).filter(position => texts(axis, position).some(text => simplify(text).includes(wanted))) : []);
  view.foundRows = find(rows);
  view.foundCols = square ? view.foundRows : find(cols);
  const found = [...view.foundRows].map(position => [rows, position]);
  if (!square) for (const position of view.foundCols) found.push([cols, position]);

  const nearest = html("p", {});
  const buttons = found.slice(0, 8).map(([axis, position]) => button(nameAt(view, axis, position), () => {
    nearest.textContent = nearestText(view, axis, position);
    zoomAround(axis, position);
  }));
  byId("matches").replaceChildren(...(wanted ? [...buttons, `${whole(found.length)} found`, nearest] : []));
  redraw();
}
