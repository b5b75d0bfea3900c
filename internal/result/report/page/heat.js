// The heat map. Spans here begin and end on the edges of bins.

const MOST_RECTANGLES = 128 * 128, MOST_PIXELS = 2048;

const binSpan = (axis, span) => ({ lo: binAt(axis, span.lo), hi: Math.ceil(span.hi / axis.bin) });

// edgeOf gives where a bin begins, as a share of a span. The last bin may be short.
const edgeOf = (axis, span, bin) => (Math.min(bin * axis.bin, span.hi) - span.lo) / (span.hi - span.lo);

function drawCells(view, box) {
  const down = binSpan(rows, view.rows), across = binSpan(cols, view.cols);
  const few = (down.hi - down.lo) * (across.hi - across.lo) <= MOST_RECTANGLES;
  return svg("g", { class: "heat" },
    (few ? cellRectangles : cellImage)(view, box, down, across),
    svg("rect", { ...box, fill: "none", stroke: "#aab3bd", "stroke-width": 0.6 }));
}

function cellRectangles(view, box, down, across) {
  const xOf = bin => round(box.x + box.width * edgeOf(cols, view.cols, bin));
  const yOf = bin => round(box.y + box.height * edgeOf(rows, view.rows, bin));
  const shapes = [], numbers = [];
  for (let row = down.lo; row < down.hi; row++) {
    for (let col = across.lo; col < across.hi; col++) {
      const x = xOf(col), y = yOf(row), width = xOf(col + 1) - x, height = yOf(row + 1) - y;
      const value = cellAt(row, col), colour = colourOf(view.scale, value);
      shapes.push(svg("rect", { x, y, width, height, fill: css(colour) }));
      if (width < 46 || height < 16 || !Number.isFinite(value)) continue;
      const text = [4, 3, 2].map(n => Number.isInteger(value) ? digits(value, 9) : value.toPrecision(n)).find(text => textWidth(text, 11) < width - 4);
      const dark = 0.3 * colour[0] + 0.6 * colour[1] + 0.1 * colour[2] < 135;
      numbers.push(svg("text", { x: x + width / 2, y: y + height / 2 + 4, fill: dark ? "#fff" : INK }, text));
    }
  }
  return [svg("g", { "shape-rendering": "crispEdges" }, shapes), svg("g", { "font-size": 11, "text-anchor": "middle" }, numbers)];
}

// cellImage has a pixel for each cell, or on a very long axis the mean colour of several.
function cellImage(view, box, down, across) {
  const tall = down.hi - down.lo, wide = across.hi - across.lo;
  const width = Math.min(wide, MOST_PIXELS), height = Math.min(tall, MOST_PIXELS);
  const sums = new Uint32Array(4 * width * height);
  for (let row = 0; row < tall; row++) {
    const line = Math.floor(row * height / tall) * width;
    for (let col = 0; col < wide; col++) {
      const at = 4 * (line + Math.floor(col * width / wide)), colour = colourOf(view.scale, cellAt(down.lo + row, across.lo + col));
      for (let channel = 0; channel < 3; channel++) sums[at + channel] += colour[channel];
      sums[at + 3]++;
    }
  }
  const image = new ImageData(width, height);
  for (let at = 0; at < sums.length; at++) image.data[at] = at % 4 === 3 ? 255 : sums[at] / sums[at | 3];
  const canvas = html("canvas", { width, height });
  canvas.getContext("2d", { willReadFrequently: true }).putImageData(image, 0, 0);

  // The inner drawing crops what a short last bin has too much.
  const extent = (axis, span, pixels, bins) => pixels * (span.hi - span.lo) / (axis.bin * bins);
  const picture = svg("image", { width, height, preserveAspectRatio: "none" });
  picture.setAttributeNS("http://www.w3.org/1999/xlink", "xlink:href", canvas.toDataURL());
  if (width <= box.width || height <= box.height) picture.setAttribute("style", "image-rendering:pixelated");
  return svg("svg", {
    ...box, preserveAspectRatio: "none",
    viewBox: `0 0 ${extent(cols, view.cols, width, wide)} ${extent(rows, view.rows, height, tall)}`,
  }, picture);
}
