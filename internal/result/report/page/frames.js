// A frame turns a place in a tree into a place in the drawing, so that one code
// draws both layouts. A place is x, in pixels from the root, and a row of an outline.

// straightFrame has the rows one below another, from a corner. If turned, they
// are side by side, and x runs downwards.
function straightFrame(left, top, pitch, turned = false) {
  const point = (x, row) => turned ? [left + row * pitch, top + x] : [left + x, top + row * pitch];
  return withShapes({
    point,
    pitchAt: () => pitch,
    across: (x, from, to) => `L${pair(point(x, to))}`,
    placeOf: ({ x, y }) => ({ x: x - left, row: (y - top) / pitch }),
    text(x, row, size) {
      const [px, py] = point(x, row);
      return turned ? { transform: `translate(${pair([px + 0.35 * size, py])}) rotate(-90)`, "text-anchor": "end" } : { x: px, y: py + 0.35 * size };
    },
    heading: x => turned ? { x: left - 6, y: top + x + 4, "text-anchor": "end" } : { transform: `translate(${pair([left + x + 4, top - 6])}) rotate(-90)` },
  });
}

// roundFrame has the rows clockwise from the top of a circle, over a sweep in radians.
function roundFrame(centreX, centreY, rowCount, sweep) {
  const step = sweep / rowCount;
  const point = (x, row) => [centreX + x * Math.sin(row * step), centreY - x * Math.cos(row * step)];
  return withShapes({
    point,
    pitchAt: x => x * step,
    across: (x, from, to) => `A${round(x)} ${round(x)} 0 ${Number(Math.abs(to - from) * step > Math.PI)} ${Number(to > from)} ${pair(point(x, to))}`,
    placeOf: ({ x, y }) => ({ x: Math.hypot(x - centreX, y - centreY), row: (Math.PI - Math.atan2(x - centreX, y - centreY)) / step }),
    text(x, row, size) {
      const degrees = row * step * 180 / Math.PI, left = degrees > 180; // where it would be upside down
      return { transform: `translate(${pair(point(x, row))}) rotate(${round(degrees + (left ? 90 : -90))})`, y: 0.35 * size, "text-anchor": left ? "end" : "start" };
    },
    heading: x => ({ x: centreX - 5, y: centreY - x + 4, "text-anchor": "end" }),
  });
}

const pair = ([x, y]) => `${round(x)} ${round(y)}`;

// withShapes adds the paths that are made alike in any frame.
function withShapes(frame) {
  const at = (x, row) => pair(frame.point(x, row));
  return {
    ...frame,
    line: (from, to, row) => `M${at(from, row)}L${at(to, row)}`,
    fork: (x, top, bottom) => `M${at(x, top)}${frame.across(x, top, bottom)}`,
    band: (from, to, top, bottom) => `M${at(from, top)}${frame.across(from, top, bottom)}L${at(to, bottom)}${frame.across(to, bottom, top)}Z`,
    wedge(from, to, top, bottom) {
      // Its sides bend with the frame, or in a circle they would cut across other branches.
      const middle = (top + bottom) / 2, steps = 16;
      const side = row => indexes(steps + 1).map(i => at(from + (to - from) * i / steps, middle + (row - middle) * i / steps));
      return `M${side(top).join("L")}${frame.across(to, top, bottom)}L${side(bottom).reverse().join("L")}Z`;
    },
  };
}
