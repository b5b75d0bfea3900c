// Colour scales. A scale maps a value to a share from 0 to 1 along its legend,
// with shareOf, and back, with valueAt.

const NO_VALUE = [200, 203, 208], FAILURE = [226, 20, 130];

// Lightness falls steadily along SHADES, so it reads in grey and to colour-blind eyes.
const SHADES = [[253, 250, 222], [208, 234, 178], [124, 202, 182], [52, 158, 190], [38, 98, 168], [32, 48, 124], [14, 20, 62]];
const SIGNED = [[122, 52, 8], [205, 120, 40], [244, 204, 148], [250, 250, 247], [160, 205, 226], [58, 130, 188], [20, 48, 110]];

function palette(stops) {
  return Array.from({ length: 256 }, (_, i) => {
    const at = i / 255 * (stops.length - 1), k = Math.min(Math.floor(at), stops.length - 2);
    return stops[k].map((from, channel) => Math.round(from + (at - k) * (stops[k + 1][channel] - from)));
  });
}

function colourOf(scale, value) {
  if (!Number.isFinite(value)) return value === FAILED ? FAILURE : NO_VALUE;
  return scale.colours[Math.round(255 * clamp(scale.shareOf(value), 0, 1))];
}

const css = colour => `rgb(${colour})`;
const quantile = (sorted, share) => sorted[Math.round(share * (sorted.length - 1))];

function linearScale(lo, hi, colours) {
  if (lo === hi) [lo, hi] = [Math.min(lo, 0), Math.max(hi, 0) || (lo < 0 ? 0 : 1)];
  return {
    name: "Linear", note: "linear", colours,
    shareOf: v => (v / 2 - lo / 2) / (hi / 2 - lo / 2), // halved, or the range could overflow
    valueAt: share => lo * (1 - share) + hi * share,
  };
}

// rankScale gives each colour to as many pairs as any other.
function rankScale(sorted, colours) {
  const steps = [...new Set(colours.map((_, i) => quantile(sorted, i / 255)))];
  return steps.length > 1 && {
    name: "By rank", note: "colours spread evenly over the pairs", colours,
    shareOf(v) {
      let lo = 0, hi = steps.length - 1;
      while (lo < hi) {
        const middle = (lo + hi) >> 1;
        if (steps[middle] < v) lo = middle + 1; else hi = middle;
      }
      return lo / (steps.length - 1);
    },
    valueAt: share => quantile(steps, share),
  };
}

// logScale is for values that crowd against the one that means "unrelated":
// 0.5 for CVTree distances. Colour follows the logarithm of the gap from it,
// down to the noise, which is how far values stray to the wrong side.
function logScale(sorted, colours) {
  const distances = data.values === "distance", middle = quantile(sorted, 0.5);
  const unrelated = distances ? [0.5, 1].find(end => middle > 0.8 * end && quantile(sorted, 0.95) < 1.04 * end) : 0;
  if (unrelated === undefined || !distances && valueName !== "similarity") return null;
  const gapOf = v => distances ? unrelated - v : v;
  const gaps = sorted.map(gapOf).sort(), most = gaps.at(-1);
  const least = Math.max(gaps[0], -quantile(gaps, 0.02), most / 1000);
  if (!(most > 2 * least) || quantile(gaps, 0.5) > 0.2 || -gaps[0] > most / 2) return null;
  const turn = share => distances ? 1 - share : share, range = Math.log(most / least);
  return {
    name: "Logarithmic", note: distances ? `logarithmic in ${unrelated} − distance` : "logarithmic", colours,
    open: least > gaps[0] && turn(0), // the end of the legend that stands for values beyond it too
    shareOf: v => turn(Math.log(Math.max(gapOf(v), least) / least) / range),
    valueAt: share => gapOf(most * Math.exp((turn(share) - 1) * range)), // exact at the close end, often 0
  };
}

// makeScales returns the scales that suit the values, the best first. Dark means close, or large.
function makeScales(sorted) {
  const lo = sorted[0], hi = sorted.at(-1), reach = Math.max(-lo, hi);
  const shades = palette(data.values === "distance" ? [...SHADES].reverse() : SHADES);
  const signed = data.values !== "distance" && Math.min(-lo, hi) > reach / 10;
  const linear = signed ? linearScale(-reach, reach, palette(SIGNED)) : linearScale(lo, hi, shades);
  const rank = rankScale(sorted, shades);
  const crowded = !signed && linear.shareOf(quantile(sorted, 0.95)) - linear.shareOf(quantile(sorted, 0.05)) < 0.15;
  return [!signed && logScale(sorted, shades), ...(crowded ? [rank, linear] : [linear, rank])].filter(Boolean);
}

// legendTicks labels five evenly spaced places, with just enough digits to put each label in its place.
function legendTicks(scale) {
  return [0, 0.25, 0.5, 0.75, 1].map(share => {
    const value = scale.valueAt(share);
    const slack = Math.min(...[-0.25, 0.25].map(step => Math.abs(scale.valueAt(clamp(share + step, 0, 1)) - value) || Infinity)) / 12;
    const n = [1, 2, 3, 4, 5, 6, 7, 8, 9].find(n => Math.abs(value.toPrecision(n) - value) <= slack && n > 1) ?? 10;
    return { share, text: (scale.open === share ? ["≤ ", "≥ "][share] : "") + digits(value, n) };
  });
}

const LEGEND = { width: 380, height: 64 };

function drawLegend(scale, x, y) {
  const { width } = LEGEND, bands = 64;
  const others = [[NO_VALUE, "no value", NaN], [FAILURE, "failed", FAILED]].filter(([, , v]) => cells.includes(v));
  return svg("g", { transform: `translate(${round(x)} ${round(y)})`, "font-size": 11, class: "legend" },
    svg("text", { y: 11, "font-size": 12 }, capital(summarised ? `mean ${valueName}` : valueName),
      svg("tspan", { fill: SOFT }, `, ${scale.note}`)),
    svg("g", { "shape-rendering": "crispEdges" }, Array.from({ length: bands }, (_, i) =>
      svg("rect", { x: i * width / bands, y: 18, width: width / bands, height: 12, fill: css(scale.colours[Math.round(i * 255 / (bands - 1))]) }))),
    legendTicks(scale).map(({ share, text }) => [
      svg("path", { d: `M${share * width} 30v4`, stroke: SOFT }),
      svg("text", { x: share * width, y: 46, "text-anchor": share === 0 ? "start" : "middle" }, text)]),
    others.map(([colour, name], i) => [
      svg("rect", { x: width + 36 + 76 * i, y: 18, width: 12, height: 12, fill: css(colour) }),
      svg("text", { x: width + 52 + 76 * i, y: 28 }, name)]));
}
