// Draws the outline of a tree in a frame: branches, wedges, support and the scale bar.

const STEM = 8; // pixels of branch before the root

// drawTree fills the frame from x = first to width. It also returns the forks and
// wedges that it drew, with their places, and the pixels for a unit of depth.
function drawTree(outline, frame, width, scale, first = STEM) {
  const { root, tips, rowOf } = outline, start = scale.depth[root.id];
  const furthest = tips.reduce((x, { node }) => Math.max(x, scale.reach[node.id]), start);
  const unit = (width - first) / (furthest - start || 1), pitch = frame.pitchAt(width);
  const xOf = depth => Math.min(first + (depth - start) * unit, width);
  const tipOf = new Map(tips.map(tip => [tip.node, tip]));

  const clades = [], lines = [], wedges = [];
  let solid = "", crowded = "", guides = "";
  for (const stack = [root]; stack.length > 0;) {
    const node = stack.pop(), tip = tipOf.get(node), row = rowOf(node), files = node.hi - node.lo;
    const from = node === root ? first - STEM : xOf(scale.depth[node.parent.id]), x = xOf(scale.depth[node.id]), end = xOf(scale.reach[node.id]);
    const thin = files * pitch < 1.5; // too thin to show its branches, and with its like one dark block
    if (thin) crowded += frame.line(from, end, row);
    else solid += frame.line(from, x, row);
    lines.push({ left: from, right: x, top: row, bottom: row });
    if (thin) continue;
    if (files > 1) clades.push({ node, from, x, row, to: tip ? end : x });
    if (tip) {
      if (files > 1) wedges.push(drawWedge(frame, x, end, tip, outline.collapse));
      if (files > 1) lines.push({ left: x, right: end, top: tip.top, bottom: tip.bottom });
      if (pitch >= 4 && end < width - 4) guides += frame.line(end + 3, width, row);
      continue;
    }
    const top = rowOf(node.children[0]), bottom = rowOf(node.children.at(-1));
    solid += frame.fork(x, top, bottom);
    lines.push({ left: x, right: x, top, bottom });
    for (const child of node.children) if (outline.inView(child)) stack.push(child);
  }

  const stroke = (d, colour) => svg("path", { d, stroke: colour, "stroke-width": clamp(pitch / 6, 0.7, 1.3), "stroke-linecap": "square", fill: "none" });
  const picture = svg("g", { class: "tree" },
    svg("path", { d: guides, stroke: "#98a3af", "stroke-width": 0.8, "stroke-dasharray": "1 3", fill: "none" }),
    stroke(crowded, "#8d98a5"), stroke(solid, INK), wedges, drawSupport(clades, lines, frame));
  return { picture, clades, unit: furthest > start ? unit : 0 };
}

function drawWedge(frame, from, to, { top, bottom, group }, column) {
  const d = frame.wedge(from, Math.max(to, from + 4), top + 0.12, bottom - 0.12);
  return svg("path", { class: "wedge", d, fill: column.colours[group], stroke: INK, "stroke-width": 0.7, "stroke-linejoin": "round" });
}

// drawSupport labels branches, those of larger clades first: beside the branch
// or else inside its fork, wherever that touches no line and no other label.
// A branch too short to see gets none, as it would seem to be its neighbour's.
function drawSupport(clades, lines, frame) {
  const taken = [...lines], sizeOf = ({ node }) => node.hi - node.lo;
  const free = box => !taken.some(b => box.left < b.right && b.left < box.right && box.top < b.bottom && b.top < box.bottom);
  const labelled = clades.filter(clade => clade.node.support && clade.x - clade.from >= 1.5 && sizeOf(clade) * frame.pitchAt(clade.x) >= 16);
  labelled.sort((a, b) => sizeOf(b) - sizeOf(a));
  return svg("g", { class: "support", "font-size": 9, fill: "#1f5fa8" }, labelled.map(({ node, from, x, row }) => {
    const width = textWidth(node.support, 9);
    const boxAt = (left, above) => {
      const pitch = frame.pitchAt(left), middle = row - above / pitch;
      return { left, right: left + width, middle, top: middle - 3.8 / pitch, bottom: middle + 3.8 / pitch };
    };
    const box = [x - from > width + 3 && boxAt(x - width - 2, 6), boxAt(x + 3, 0)].filter(Boolean).find(free);
    if (!box) return null;
    taken.push(box);
    const [cx, cy] = frame.point(x, row);
    return [svg("circle", { cx, cy, r: 1.8 }), svg("text", frame.text(box.left, box.middle, 9), node.support)];
  }));
}

const SCALE_BAR_HEIGHT = 44;

// drawScaleBar is at most so many pixels long. On a square-root scale it marks
// two lengths, both from its start, as a branch twice as long is not drawn so.
function drawScaleBar(scale, unit, pixels, x, y) {
  if (!scale.lengthAt || unit === 0) return null;
  const longest = roundBelow(scale.lengthAt(pixels / unit)), linear = scale === branchScales.linear;
  const xOf = length => round(x + scale.drawnLength(length) * unit), marks = linear ? [longest] : [longest / 10, longest];
  const short = digits(marks[0], 1);
  const text = (at, words, anchor) => svg("text", { x: at, y: y + 35, "text-anchor": anchor }, words);
  return svg("g", { class: "scale-bar", "font-size": 11 },
    svg("path", { d: `M${x} ${round(y + 17)}v3` + marks.map(length => `H${xOf(length)}v-3v3`).join(""), stroke: INK, fill: "none" }),
    linear ? text(xOf(longest / 2), digits(longest, 1), "middle") : [
      text(xOf(marks[0]), short, xOf(longest) - xOf(marks[0]) > textWidth(short, 11) ? "middle" : "end"),
      text(xOf(longest), digits(longest, 1), "middle"),
      svg("text", { x: xOf(longest) + 8, y: y + 22, fill: SOFT }, "square-root scale")]);
}
