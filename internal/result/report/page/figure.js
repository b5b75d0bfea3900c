// The figure: tree, labels, heat map and legend. The page and the saved files are the same drawing.

const MARGIN = 10, MOST_LABELLED = 110;

// heatSize gives small matrices large cells, and lets one grow a little if every label then fits.
function heatSize(view) {
  const tall = view.rows.hi - view.rows.lo, wide = view.cols.hi - view.cols.lo;
  const side = (files, largest) => files <= MOST_LABELLED ? clamp(640 / files, SMALLEST_ROW + 0.5, largest) * files : 720;
  return { width: side(wide, 58), height: side(tall, square ? 58 : 28) };
}

// drawFigure draws a view with the parts wanted, and says where they are. Only
// on the screen are long labels shortened.
function drawFigure(view, { withTree, withHeat, onScreen }) {
  const size = withHeat ? heatSize(view) : { height: treeHeight(view) };
  const rowLabels = chooseLabels(rows, view.rows, size.height, view.foundRows, onScreen ? 380 : Infinity);
  const parts = [], figure = {};
  let x = MARGIN, below = 0;
  const y = MARGIN + (withHeat ? LEGEND.height : 0);

  if (withTree) {
    const width = withHeat ? clamp(1150 - size.width - rowLabels.width, 240, 420) : 640;
    figure.treeBox = { x, y, width, height: size.height };
    const { picture, drawn } = drawTree(view.rows, figure.treeBox, view.byLength);
    figure.drawn = drawn;
    parts.push(picture);
    x += width;
    below = 40;
  }
  parts.push(drawLabels(rowLabels, x, y, false));
  figure.labelBox = { x, y, width: Math.max(rowLabels.width, 6), height: size.height };
  x += figure.labelBox.width;

  if (withHeat) {
    const colLabels = chooseLabels(cols, view.cols, size.width, view.foundCols, onScreen ? 200 : Infinity);
    figure.heatBox = { x, y, ...size };
    parts.push(drawLegend(view.scale, x, MARGIN), drawCells(view, figure.heatBox), drawLabels(colLabels, x, y + size.height, true));
    x += Math.max(size.width, LEGEND.width + (cells.every(Number.isFinite) ? 24 : 170));
    below = Math.max(below, colLabels.width);
  }
  figure.picture = drawing(x + MARGIN, y + size.height + below + MARGIN, parts);
  return figure;
}

// A tree on its own is as tall as its labels need, up to what drawing programs can open.
function treeHeight(view) {
  const leaves = view.rows.hi - view.rows.lo;
  return Math.min(leaves * (leaves <= 30 ? 24 : 14), 28000);
}

function figureCaption(view) {
  const shown = (axis, span, noun) => span.hi - span.lo < axis.files ? `${whole(span.hi - span.lo)} of ${whole(axis.files)} ${noun}` : "";
  const part = [shown(rows, view.rows, "rows"), shown(cols, view.cols, "columns")].filter(Boolean).join(" and ");
  const replicates = data.job?.replicates ? `the percentage of ${counted(data.job.replicates, "replicate")} that have the branch` : "support values";
  return [
    part && `Showing ${part}.`,
    nodes && (data.tree.midpoint ? "The tree is unrooted, and is drawn from its midpoint." : "The tree has the root that tree.nwk gives it."),
    nodes?.some(node => node.length < 0) && view.byLength && "Negative branch lengths are drawn as zero.",
    hasSupport && `Blue numbers are ${replicates}, where they fit${view.byLength ? "; turn off branch lengths to see more" : ""}.`,
    !square && "Rows are the queries and columns the references.",
    square && !data.symmetric && "A cell is its row compared with its column, in that order.",
    summarised && `Each cell is the mean of a block of ${whole(rows.bin)} × ${whole(cols.bin)} pairs.`,
    rows.step > 1 && `The page has room for only one label in ${whole(rows.step)}.`,
    `Point at a cell for its value. Drag over the heat map${nodes ? ", or click a branch," : ""} to zoom in${view.rows.hi - view.rows.lo > MOST_LABELLED ? " and see labels" : ""}.`,
  ].filter(Boolean).join(" ");
}
