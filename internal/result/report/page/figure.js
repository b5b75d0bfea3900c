// The figure in each layout. The page and the saved files are the same drawing,
// but only on the screen are long names shortened.
//
// Beside its picture, a figure says where the reader can point: its frame and
// outline, the x at which the tree ends and the names end, and any heat map's box.

const MARGIN = 10, PAGE_WIDTH = 1184;
const MOST_LABELLED = 110;  // beside the heat map
const MOST_IN_A_COLUMN = 1200, MOST_IN_A_CIRCLE = 700; // rows with names, on the screen

// heatSize gives small matrices large cells, and lets one grow a little if every label then fits.
function heatSize(view) {
  const tall = view.rows.hi - view.rows.lo, wide = view.cols.hi - view.cols.lo;
  const side = (files, largest) => files <= MOST_LABELLED ? clamp(640 / files, SMALLEST_ROW + 0.5, largest) * files : 720;
  return { width: side(wide, 58), height: side(tall, square ? 58 : 28) };
}

// drawTips draws the strips and the names that follow a tree of some width.
function drawTips(strips, names, outline, frame, treeEnd) {
  return [drawStrips(strips, outline, frame, treeEnd), drawNames(names, frame, treeEnd + stripsWidth(strips))];
}

function drawHeatFigure(view, { onScreen, withTree = Boolean(nodes) }) {
  const size = heatSize(view), outline = withTree ? outlineOf(view.rows) : leavesOf(view.rows), columns = leavesOf(view.cols);
  const [rowStrips, colStrips] = square ? [view.strips, []] : [[], view.strips]; // metadata is of the references
  const pitch = size.height / outline.height, colPitch = size.width / columns.height;
  const names = chooseNames(view, rows, outline, pitch, onScreen ? 380 : Infinity);
  const colNames = chooseNames(view, cols, columns, colPitch, onScreen ? 200 : Infinity);
  const tipsWidth = Math.max(stripsWidth(rowStrips) + names.width, headingsWidth(colStrips));
  const treeEnd = withTree ? clamp(1150 - size.width - tipsWidth, 240, 420) : 0, x = MARGIN + treeEnd + tipsWidth;
  const width = x + Math.max(size.width, LEGEND.width + (cells.every(Number.isFinite) ? 24 : 170)) + MARGIN;

  const legend = drawStripLegend(view.strips, square ? view.rows : view.cols, MARGIN, MARGIN, width - 2 * MARGIN);
  const y = MARGIN + legend.height + Math.max(LEGEND.height, headingsWidth(rowStrips)), bottom = y + size.height;
  const frame = straightFrame(MARGIN, y, pitch), colFrame = straightFrame(x, bottom, colPitch, true), heatBox = { x, y, ...size };
  const tree = withTree && drawTree(outline, frame, treeEnd, view.branches);
  const below = Math.max(stripsWidth(colStrips) + colNames.width, withTree ? SCALE_BAR_HEIGHT : 0);
  const picture = drawing(width, bottom + below + MARGIN, legend.parts,
    tree && [tree.picture, drawScaleBar(view.branches, tree.unit, treeEnd / 3, MARGIN + STEM, bottom)],
    drawTips(rowStrips, names, outline, frame, treeEnd),
    drawLegend(view.scale, x, y - LEGEND.height), drawCells(view, heatBox),
    drawStrips(colStrips, columns, colFrame, 0), drawNames(colNames, colFrame, stripsWidth(colStrips), "column-labels"));
  return { picture, frame, outline, clades: tree?.clades, treeEnd, namesEnd: treeEnd + tipsWidth, heatBox, named: pitch >= SMALLEST_ROW };
}

// drawColumnFigure is as tall as its names need. With everyName, that is up to what drawing programs can open.
function drawColumnFigure(view, { onScreen, everyName }) {
  const outline = outlineOf(view.rows, view.collapse), count = outline.height;
  const height = everyName || outline.tips.length <= MOST_IN_A_COLUMN ? Math.min(count * clamp(720 / count, 12, 24), 28000) : 1100;
  const pitch = height / count;
  const names = chooseNames(view, rows, outline, pitch, onScreen ? 420 : Infinity);
  const treeEnd = 680, namesEnd = treeEnd + stripsWidth(view.strips) + names.width;

  const legend = drawStripLegend(view.strips, view.rows, MARGIN, MARGIN, namesEnd);
  // The scale bar of a tall tree is at its top, where it is seen first.
  const top = MARGIN + legend.height, tall = height > 1200, y = top + Math.max(headingsWidth(view.strips), tall ? SCALE_BAR_HEIGHT : 0);
  const frame = straightFrame(MARGIN, y, pitch), tree = drawTree(outline, frame, treeEnd, view.branches);
  const picture = drawing(namesEnd + 2 * MARGIN, y + height + (tall ? 0 : SCALE_BAR_HEIGHT) + MARGIN, legend.parts,
    tree.picture, drawTips(view.strips, names, outline, frame, treeEnd),
    drawScaleBar(view.branches, tree.unit, treeEnd / 4, MARGIN + STEM, tall ? top - 8 : y + height));
  return { picture, frame, outline, clades: tree.clades, treeEnd, namesEnd, named: pitch >= SMALLEST_ROW };
}

// drawCircleFigure has the radius that its names need, and leaves a gap at the top for the strips' headings.
function drawCircleFigure(view, { onScreen }) {
  const outline = outlineOf(view.rows, view.collapse), count = outline.height, strips = stripsWidth(view.strips);
  const gap = Math.max(headingsWidth(view.strips) + 6, 20);
  const treeEnd = count <= MOST_IN_A_CIRCLE ? Math.max((count * clamp(2600 / count, 7.5, 12) + gap) / (2 * Math.PI) - strips, clamp(5 * count, 240, 330)) : 440;
  const sweep = 2 * Math.PI - Math.asin(gap / treeEnd), pitch = (treeEnd + strips + 6) * sweep / count;
  const names = chooseNames(view, rows, outline, pitch, onScreen ? Math.max(PAGE_WIDTH / 2 - treeEnd - strips - 24, 150) : Infinity);
  const namesEnd = treeEnd + strips + names.width;

  const legend = drawStripLegend(view.strips, view.rows, MARGIN, MARGIN, 2 * namesEnd), top = MARGIN + legend.height;
  const frame = roundFrame(MARGIN + namesEnd, top + namesEnd, count, sweep);
  const tree = drawTree(outline, frame, treeEnd, view.branches, treeEnd / 7); // the first forks need room too
  const picture = drawing(2 * (namesEnd + MARGIN), top + 2 * namesEnd + SCALE_BAR_HEIGHT / 2 + MARGIN, legend.parts,
    tree.picture, drawTips(view.strips, names, outline, frame, treeEnd),
    drawScaleBar(view.branches, tree.unit, treeEnd / 3, MARGIN + STEM, top + 2 * namesEnd - SCALE_BAR_HEIGHT / 2));
  return { picture, frame, outline, clades: tree.clades, treeEnd, namesEnd, named: pitch >= SMALLEST_ROW };
}

const layouts = {
  heat: { name: "Tree and heat map", draw: drawHeatFigure },
  column: { name: "Rectangular tree", draw: drawColumnFigure },
  circle: { name: "Circular tree", draw: drawCircleFigure },
};

// clearestLayout is the most compact in which every name is easy to read. Where
// that would take too much scrolling, it is the heat map.
function clearestLayout() {
  if (!nodes || rows.files <= MOST_LABELLED) return layouts.heat;
  return rows.files <= 260 ? layouts.circle : rows.files < 1000 ? layouts.column : layouts.heat;
}
