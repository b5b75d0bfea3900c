// What is said under the figure.

function treeCaption(view, { outline }) {
  const replicates = data.job?.replicates ? `the percentage of ${counted(data.job.replicates, "replicate")} that have the branch` : "support values";
  const byLength = view.branches !== branchScales.none;
  return [
    data.tree.midpoint ? "The tree is unrooted, and is drawn from its midpoint."
      : `The tree has the root that ${data.tree.rerooted ? "allpairs report was given" : "tree.nwk gives it"}.`,
    view.branches === branchScales.root && "Each branch is drawn as the square root of its length, so that short ones show.",
    byLength && nodes.some(node => node.length < 0) && "Negative branch lengths are drawn as zero.",
    hasSupport && `Blue numbers are ${replicates}, where they fit${byLength ? "; the topology alone shows more" : ""}.`,
    outline.collapse && `A wedge is a clade of one ${outline.collapse.name}, with its number of files, and reaches as far as its farthest tip.`,
  ];
}

function heatCaption() {
  return [
    !square && "Rows are the queries and columns the references.",
    square && !data.symmetric && "A cell is its row compared with its column, in that order.",
    summarised && `Each cell is the mean of a block of ${whole(rows.bin)} × ${whole(cols.bin)} pairs.`,
    "Point at a cell for its value.",
  ];
}

function figureCaption(view, figure) {
  const shown = (axis, span, noun) => span.hi - span.lo < axis.files ? `${whole(span.hi - span.lo)} of ${whole(axis.files)} ${noun}` : "";
  const part = figure.heatBox ? [shown(rows, view.rows, "rows"), shown(cols, view.cols, "columns")].filter(Boolean).join(" and ") : shown(rows, view.rows, "files");
  const ways = [figure.heatBox && "drag over the heat map", nodes && "click a branch"].filter(Boolean).join(" or ");
  return [
    part && `Showing ${part}.`,
    nodes && treeCaption(view, figure),
    figure.heatBox && heatCaption(),
    leftOutText(data.metadata),
    rows.step > 1 && `The page has room for only one label in ${whole(rows.step)}.`,
    `${capital(ways)} to zoom in${figure.named ? "" : " and see names"}.`,
  ].flat().filter(Boolean).join(" ");
}
