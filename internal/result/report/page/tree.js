// The tree. Nodes are listed with children first, and nothing recurses, as a tree can be very deep.

// Each node has its span of leaves, its row y, and for each way of drawing
// (by branch lengths or not) its x and the greatest x below it.
const nodes = data.tree && (() => {
  const list = [], open = [];
  let leaves = 0, inner = 0;
  data.tree.children.forEach((count, i) => {
    const children = open.splice(open.length - count), node = { children, length: data.tree.lengths[i] ?? 0 };
    if (count === 0) {
      Object.assign(node, { lo: leaves, hi: ++leaves, y: leaves - 0.5, level: 0 });
    } else {
      const first = children[0], last = children.at(-1);
      Object.assign(node, {
        lo: first.lo, hi: last.hi, y: (first.y + last.y) / 2, support: data.tree.support[inner++],
        level: children.reduce((level, child) => Math.min(level, child.level - 1), 0),
      });
    }
    for (const child of children) child.parent = node;
    list.push(node);
    open.push(node);
  });
  // A negative length, which neighbour joining can give, is drawn as zero.
  for (const node of [...list].reverse()) node.depth = node.parent ? node.parent.depth + Math.max(node.length, 0) : 0;
  for (const node of list) node.reach = node.children.reduce((reach, child) => Math.max(reach, child.reach), node.depth);
  return list;
})();

const hasSupport = Boolean(nodes?.some(node => node.support));

// cladeOf returns the smallest clade that holds a span.
function cladeOf(span) {
  return nodes.find(node => node.lo <= span.lo && node.hi >= span.hi);
}

// drawTree draws what a span of leaves needs of the tree, in a box. It also
// returns the inner nodes that it drew, with their places.
function drawTree(span, box, byLength) {
  const top = cladeOf(span), pitch = box.height / (span.hi - span.lo);
  const inView = node => node.hi > span.lo && node.lo < span.hi;
  const start = node => byLength ? node.depth : node.level, end = node => byLength ? node.reach : 0;
  const furthest = nodes.reduce((x, node) => !node.children.length && inView(node) ? Math.max(x, end(node)) : x, start(top));
  const stem = 8, unit = (box.width - stem) / (furthest - start(top) || 1);
  const xOf = at => round(Math.min(box.x + stem + (at - start(top)) * unit, box.x + box.width));
  const yOf = node => round(box.y + (clamp(node.y, span.lo, span.hi) - span.lo) * pitch);

  const drawn = [], lines = [];
  let guides = "";
  for (const stack = [top]; stack.length > 0;) {
    const node = stack.pop(), x = xOf(start(node)), y = yOf(node);
    const from = node === top ? box.x : xOf(start(node.parent));
    const tip = !node.children.length || (node.hi - node.lo) * pitch < 1; // too thin to show its branches
    const seen = node.y > span.lo && node.y < span.hi;
    if (seen) lines.push({ left: from, right: tip ? xOf(end(node)) : x, top: y, bottom: y, faint: tip && pitch < 3 });
    if (tip) {
      if (pitch >= SMALLEST_ROW && x < box.x + box.width - 4) guides += `M${x + 3} ${y}H${box.x + box.width}`;
      continue;
    }
    lines.push({ left: x, right: x, top: yOf(node.children[0]), bottom: yOf(node.children.at(-1)) });
    if (seen) drawn.push({ node, from, x, y });
    for (const child of node.children) if (inView(child)) stack.push(child);
  }

  // Tips too close to tell apart are faint, or they would be one dark block.
  const branches = (faint, stroke) => svg("path", {
    d: lines.filter(line => !line.faint === !faint).map(line => `M${line.left} ${line.top}L${line.right} ${line.bottom}`).join(""),
    stroke, "stroke-width": clamp(pitch / 5, 0.7, 1.3), "stroke-linecap": "square", fill: "none",
  });
  const picture = svg("g", { class: "tree" },
    svg("path", { d: guides, stroke: "#c3cbd4", "stroke-dasharray": "1 3", fill: "none" }),
    branches(true, "#d3d9e0"), branches(false, INK),
    drawSupport(drawn, lines, pitch),
    byLength && furthest > start(top) && drawScaleBar(box, unit, stem));
  return { picture, drawn };
}

// drawSupport labels branches, those of larger clades first: above the branch
// or else inside its fork, wherever that touches no line and no other label.
// A branch too short to see gets none, as it would seem to be its neighbour's.
function drawSupport(drawn, lines, pitch) {
  const size = pitch >= 20 ? 11 : 9, height = 0.8 * size, taken = [...lines];
  const free = box => !taken.some(b => box.left < b.right && b.left < box.right && box.top < b.bottom && b.top < box.bottom);
  const labelled = drawn.filter(({ node, from, x }) => node.support && x - from >= 1.5 && (node.hi - node.lo) * pitch >= 16);
  labelled.sort((a, b) => (b.node.hi - b.node.lo) - (a.node.hi - a.node.lo));
  return svg("g", { class: "support", "font-size": size, fill: "#1f5fa8" }, labelled.map(({ node, from, x, y }) => {
    const width = textWidth(node.support, size);
    const places = [x - from > width + 3 && [x - width - 2, y - 2.5], [x + 3, y + height / 2]];
    const box = places.filter(Boolean).map(([left, bottom]) => ({ left, right: left + width, top: bottom - height, bottom })).find(free);
    if (box) taken.push(box);
    return box && [svg("circle", { cx: x, cy: y, r: 1.8 }), svg("text", { x: box.left, y: box.bottom }, node.support)];
  }));
}

function drawScaleBar(box, unit, stem) {
  const length = roundBelow(box.width / 3 / unit), x = box.x + stem, y = box.y + box.height + 20;
  return [
    svg("path", { d: `M${x} ${round(y - 3)}v3h${round(length * unit)}v-3`, stroke: INK, fill: "none" }),
    svg("text", { x: x + length * unit / 2, y: y + 15, "text-anchor": "middle", "font-size": 11 }, digits(length, 1)),
  ];
}
