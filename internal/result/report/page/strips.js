// The colour strips beside the tips, one for each chosen column, and their legend.

const STRIP = { width: 14, gap: 3 }, MOST_IN_LEGEND = 60;

const stripsWidth = strips => strips.length > 0 ? strips.length * (STRIP.width + STRIP.gap) + STRIP.gap : 0;
const headingOf = column => fitText(column.name, 11, 110);
const headingsWidth = strips => Math.max(0, ...strips.map(column => textWidth(headingOf(column), 11) + 10));

// runsOf cuts the rows of an outline into runs of one group. A wedge shows the
// share of each group among its files, as their order within it cannot be seen.
function runsOf(column, { tips }) {
  const runs = [];
  for (const { node, top, bottom } of tips) {
    const groups = column.of.slice(node.lo, node.hi).sort((a, b) => a - b), step = (bottom - top) / groups.length;
    groups.forEach((group, i) => {
      if (runs.at(-1)?.group !== group) runs.push({ group, top: top + i * step });
      runs.at(-1).bottom = top + (i + 1) * step;
    });
  }
  return runs.filter(run => run.group !== BLANK);
}

function drawStrips(strips, outline, frame, x) {
  return strips.map((column, i) => {
    const from = x + STRIP.gap + i * (STRIP.width + STRIP.gap), paths = new Map();
    for (const { group, top, bottom } of runsOf(column, outline)) {
      const colour = column.colours[group];
      paths.set(colour, (paths.get(colour) ?? "") + frame.band(from, from + STRIP.width, top, bottom));
    }
    return svg("g", { class: "strip" }, [...paths].map(([colour, d]) => svg("path", { d, fill: colour })),
      svg("text", { ...frame.heading(from + STRIP.width / 2), "font-size": 11 }, headingOf(column)));
  });
}

// legendEntries lists the groups that a span has, the largest first, with their sizes.
function legendEntries(column, span) {
  const entries = groupSizes(column.of.slice(span.lo, span.hi))
    .map(([group, size]) => ({ colour: column.colours[group], name: column.groups[group], size }));
  const others = entries.splice(MOST_IN_LEGEND);
  return [
    ...entries.map(({ colour, name, size }) => ({ colour, text: `${fitText(name, 11, 260)} (${whole(size)})` })),
    ...others.length > 0 ? [{ text: `and ${whole(others.length)} more` }] : [],
  ];
}

// drawStripLegend sets each strip's groups in a grid that is at most so wide.
function drawStripLegend(strips, span, left, top, width) {
  const LINE = 16;
  let y = top;
  const parts = strips.map(column => {
    const entries = legendEntries(column, span), first = y + LINE;
    const cell = Math.max(0, ...entries.map(({ text }) => textWidth(text, 11))) + 34, across = Math.max(Math.floor(width / cell), 1);
    y = first + Math.ceil(entries.length / across) * LINE + 10;
    return svg("g", { class: "strip-legend", "font-size": 11 },
      svg("text", { x: left, y: first - 5, "font-size": 12, "font-weight": "bold" }, fitText(column.name, 12, 0.85 * width)),
      entries.map(({ colour, text }, i) => {
        const x = left + i % across * cell, y = first + Math.floor(i / across) * LINE;
        return [colour && svg("rect", { x, y: y + 2, width: 11, height: 11, fill: colour }), svg("text", { x: x + 16, y: y + 11.5 }, text)];
      }));
  });
  return { parts, height: y - top };
}
