// The results, as report.go wrote them. A position counts files along an axis
// in the page's order, and a bin is a line of the heat map: axis.bin positions.
// A span {lo, hi} is a half-open range of positions.

const data = JSON.parse(byId("data").textContent);
const rows = data.rows, cols = data.cols ?? rows, square = cols === rows;
const summarised = rows.bin > 1 || cols.bin > 1;

// The metadata is of the files along the columns, which unless the job had --against are the rows too.
const metadataColumns = data.metadata?.columns ?? [];

// Values have the name that the run gave them, if it gave one.
const valueName = data.job?.settings.metric === "covariance" ? "covariance" : data.values;

const cells = (() => {
  const text = atob(byId("cells").textContent), raw = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) raw[i] = text.charCodeAt(i);
  return new Float64Array(raw.buffer);
})();

const binsOf = axis => Math.ceil(axis.files / axis.bin);
const binAt = (axis, position) => Math.floor(position / axis.bin);
const everything = axis => ({ lo: 0, hi: axis.files });

// cellAt is NaN where there is no value, and FAILED where a pair failed.
const FAILED = Infinity;
function cellAt(row, col) {
  if (!data.symmetric) return cells[row * binsOf(cols) + col];
  return row < col ? cells[col * (col + 1) / 2 + row] : cells[row * (row + 1) / 2 + col];
}

// isSelf says whether a cell is one file against itself.
const isSelf = (row, col) => square && row === col && (rows.bin === 1 || row * rows.bin === rows.files - 1);

function labelAt(axis, position) {
  return position % axis.step === 0 ? axis.labels[position / axis.step] : `file ${whole(position + 1)}`;
}

// sampleValues returns up to some 60,000 values between different files, in
// order, always with the least and the greatest.
function sampleValues() {
  const stride = Math.ceil(cells.length / 60000), sample = [];
  let least = Infinity, greatest = -Infinity, seen = 0;
  for (let row = 0; row < binsOf(rows); row++) {
    for (let col = 0, end = data.symmetric ? row + 1 : binsOf(cols); col < end; col++) {
      const v = cellAt(row, col);
      if (!Number.isFinite(v) || isSelf(row, col)) continue;
      least = Math.min(least, v);
      greatest = Math.max(greatest, v);
      if (seen++ % stride === 0) sample.push(v);
    }
  }
  return Float64Array.from(seen > 0 ? [least, ...sample, greatest] : [0]).sort();
}
