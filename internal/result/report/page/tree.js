// The tree, and which of it a view shows. Nodes are listed with children first,
// and nothing recurses, as a tree can be very deep.

// Each node has its span of leaves.
const nodes = data.tree && (() => {
  const list = [], open = [];
  let leaves = 0, inner = 0;
  data.tree.children.forEach((count, i) => {
    const children = open.splice(open.length - count), node = { id: i, children, length: data.tree.lengths[i] ?? 0 };
    Object.assign(node, count === 0 ? { lo: leaves, hi: ++leaves }
      : { lo: children[0].lo, hi: children.at(-1).hi, support: data.tree.support[inner++] });
    for (const child of children) child.parent = node;
    list.push(node);
    open.push(node);
  });
  return list;
})();

const hasSupport = Boolean(nodes?.some(node => node.support));

// A branch scale has, by node, its depth and the greatest depth below it.
// drawnLength says how long a branch is drawn, and lengthAt is its inverse.
function branchScale(name, drawnLength, lengthAt) {
  const depth = new Float64Array(nodes.length);
  // A negative length, which neighbour joining can give, is drawn as zero.
  for (const node of [...nodes].reverse()) if (node.parent) depth[node.id] = depth[node.parent.id] + drawnLength(Math.max(node.length, 0));
  const reach = depth.slice();
  for (const { id, parent } of nodes) if (parent) reach[parent.id] = Math.max(reach[parent.id], reach[id]);
  return { name, depth, reach, drawnLength, lengthAt };
}

// The cladogram lines the leaves up, and puts each fork a step before its children.
function cladogram() {
  const depth = new Float64Array(nodes.length);
  for (const { id, parent } of nodes) if (parent) depth[parent.id] = Math.min(depth[parent.id], depth[id] - 1);
  return { name: "Topology only", depth, reach: new Float64Array(nodes.length) };
}

const branchScales = nodes && { linear: branchScale("To scale", x => x, x => x), root: branchScale("Square root", Math.sqrt, x => x * x), none: cladogram() };

// clearestScale is linear unless long tips dwarf the inner branches, as CVTree's often do.
function clearestScale() {
  const median = kind => quantile(Float64Array.from(nodes.filter(kind), node => node.length).sort(), 0.5);
  if (branchScales.linear.reach.at(-1) === 0) return branchScales.none;
  const tip = median(node => node.children.length === 0), inner = median(node => node.parent && node.children.length > 0);
  return tip > 8 * inner ? branchScales.root : branchScales.linear;
}

// cladeOf returns the smallest clade that holds a span.
function cladeOf(span) {
  return nodes.find(node => node.lo <= span.lo && node.hi >= span.hi);
}

// piecesOf maps each largest clade whose files are all of one group to that group.
// A file with a blank cell does not break a clade up.
function piecesOf(column) {
  const MIXED = -2, groupOf = new Int32Array(nodes.length);
  const both = (a, b) => a === BLANK ? b : b === BLANK || a === b ? a : MIXED;
  for (const { id, lo, children } of nodes) {
    groupOf[id] = children.length === 0 ? column.of[lo] : children.reduce((group, child) => both(group, groupOf[child.id]), BLANK);
  }
  const largest = ({ id, parent }) => groupOf[id] >= 0 && (!parent || groupOf[parent.id] === MIXED);
  return new Map(nodes.filter(largest).map(node => [node, groupOf[node.id]]));
}

// outlineOf lists what is drawn for a span of leaves, with each piece of the column
// collapse, if there is one, as a wedge, unless the span is within it. Its tips are
// the leaves and the wedges, in order. Each takes the rows from top to bottom, and
// rowOf gives any node's place.
function outlineOf(span, collapse) {
  const root = cladeOf(span), pieces = collapse ? piecesOf(collapse) : new Map();
  const inView = node => node.hi > span.lo && node.lo < span.hi;
  const tips = [], forks = [], middles = new Map();
  let height = 0;
  for (const stack = [root]; stack.length > 0;) {
    const node = stack.pop(), files = node.hi - node.lo;
    if (files > 1 && (node === root || !pieces.has(node))) {
      forks.push(node);
      for (const child of [...node.children].reverse()) if (inView(child)) stack.push(child);
      continue;
    }
    // A wedge grows slowly with its files, so that a dozen large ones fit on a page.
    const tip = { node, top: height, bottom: height += 1 + Math.log10(files), group: files > 1 ? pieces.get(node) : null };
    tips.push(tip);
    middles.set(node, (tip.top + tip.bottom) / 2);
  }
  const rowOf = node => middles.get(node) ?? (node.hi <= span.lo ? 0 : height);
  for (const node of [...forks].reverse()) middles.set(node, (rowOf(node.children[0]) + rowOf(node.children.at(-1))) / 2);
  return { root, tips, height, rowOf, inView, collapse };
}

// leavesOf has the tips of an outline, for an axis without a tree.
function leavesOf(span) {
  const tips = Array.from({ length: span.hi - span.lo }, (_, i) => ({ node: { lo: span.lo + i, hi: span.lo + i + 1 }, top: i, bottom: i + 1, group: null }));
  return { tips, height: tips.length };
}
