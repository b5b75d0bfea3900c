// The summary of a sparse result: which pairs were kept, and what they add up to.

function keptText() {
  const others = against ? "reference" : "neighbour";
  const nearest = `each ${subject}'s ${data.nearest === 1 ? `nearest ${others}` : `${whole(data.nearest)} nearest ${others}s`}`;
  if (!data.nearest) return `Only the pairs ${limitText()} were kept.`;
  return `Only ${nearest}${data.limit === null ? "" : ` ${limitText()}`} ${data.nearest === 1 ? "was" : "were"} kept.`;
}

const limitText = () => `at a ${valueName} of ${data.limit} or ${similar ? "more" : "less"}`;

function showKept() {
  const lines = data.lines === 0 ? `No pair qualified, so ${data.file} is empty.` : [
    `They are in ${data.file}`,
    data.ordered && !against ? ", where a pair has a value in each direction, and a file's neighbours are those of the pairs in which it comes first"
      : data.nearest && !against ? ", where two files that are each other's neighbours have two lines" : "", "."].join("");
  byId("subtitle").parentElement.after(html("section", { id: "kept", class: "notice" },
    html("b", {}, keptText()), " ", lines, " The job had ", html("code", {}, data.flags), ", so there is no matrix and no tree."));
}

function showCounts() {
  const once = !against && !data.ordered && !data.nearest;
  const possible = against ? data.files * data.references : data.files * (data.files - 1) / (once ? 2 : 1);
  const noun = against ? "reference" : "neighbour";
  showTotals(byId("counts"), [
    [whole(data.lines), `of ${whole(possible)} ${once || against ? "" : "ordered "}pairs kept`],
    [whole(data.files - data.alone.files), `of ${whole(data.files)} ${subjects} have a ${noun}`],
    data.alone.files > 0 && [whole(data.alone.files), data.alone.files === 1 ? "has none" : "have none"],
    data.histogram && [digits(data.histogram.median, 4), `median ${valueName} to the nearest${data.alone.files > 0 ? ", where there is one" : ""}`],
    data.groups?.count > 0 && [whole(data.groups.count), `${data.groups.count === 1 ? "group" : "groups"}; the largest has ${whole(data.groups.largest[0].files)} files`],
  ]);
}

// roundTicks returns a few round numbers from lo to hi.
function roundTicks(lo, hi, least) {
  const step = Math.max(roundBelow(hi / 4 - lo / 4), least);
  if (!(step > 0)) return [lo];
  const first = Math.ceil(lo / step);
  return Array.from({ length: Math.min(Math.floor(hi / step) - first + 1, 12) }, (_, i) => (first + i) * step);
}

function drawHistogram({ least, median, greatest, counts }) {
  const box = { x: 56, y: 20, width: 634, height: 180 }, bottom = box.y + box.height, tallest = Math.max(...counts);
  const xOf = value => box.x + box.width * (greatest > least ? (value / 2 - least / 2) / (greatest / 2 - least / 2) : 0.5);
  const yOf = count => bottom - count / tallest * box.height;
  const edge = i => digits(least * (1 - i / counts.length) + greatest * (i / counts.length), 6);
  const width = box.width / Math.max(counts.length, 10), left = box.x + (box.width - width * counts.length) / 2;
  const bars = counts.map((count, i) => {
    const x = left + i * width, height = count && Math.max(bottom - yOf(count), 1.5);
    const bar = svg("g", { class: "bar" }, svg("rect", { x, y: box.y, width, height: box.height, fill: "transparent" }),
      svg("rect", { x: x + 0.5, y: bottom - height, width: width - 1, height, fill: "#2662a8" }));
    bar.onpointermove = event => showTip(event, [`${whole(count)} ${count === 1 ? subject : subjects}`, `${capital(valueName)} ${edge(i)} to ${edge(i + 1)}`]);
    bar.onpointerout = hideTip;
    return bar;
  });
  return drawing(720, bottom + 42,
    roundTicks(0, tallest, 1).map(count => [
      svg("path", { d: `M${box.x} ${round(yOf(count))}h${box.width}`, stroke: RULE }),
      svg("text", { x: box.x - 8, y: yOf(count) + 4, "text-anchor": "end", fill: SOFT }, whole(count))]),
    bars,
    roundTicks(least, greatest, 0).map(value => [
      svg("path", { d: `M${round(xOf(value))} ${bottom}v5`, stroke: SOFT }),
      svg("text", { x: xOf(value), y: bottom + 18, "text-anchor": "middle", fill: SOFT }, digits(value, 10))]),
    svg("path", { d: `M${round(xOf(median))} ${box.y - 5}V${bottom}`, stroke: MARK, "stroke-width": 1.5, "pointer-events": "none" }),
    svg("text", { x: xOf(median), y: box.y - 9, "text-anchor": "middle", fill: MARK }, "median"),
    svg("text", { x: box.x + box.width / 2, y: bottom + 37, "text-anchor": "middle" }, capital(valueName)));
}

function showDistribution(histogram) {
  const panel = byId("distribution");
  if ((panel.hidden = !histogram)) return;
  panel.querySelector("h3").textContent = `${capital(subjects)} by ${valueName} to their nearest ${against ? "reference" : "neighbour"}`;
  byId("histogram").append(drawHistogram(histogram));
  panel.querySelector("p").textContent = `From ${digits(histogram.least, 7)} to ${digits(histogram.greatest, 7)}.` +
    (data.alone.files > 0 ? ` ${capital(subjects)} with none are left out.` : "");
}

const numberCell = (tag, text) => html(tag, { class: "number" }, text);
const namesOf = ({ files, labels }) => labels.join(", ") + (files > labels.length ? `, and ${whole(files - labels.length)} more` : "");

function showGroups(groups) {
  if ((byId("groups").hidden = byId("largest").hidden = !groups?.count)) return;
  const most = Math.max(...groups.sizes.map(band => band.files));
  byId("sizes").append(
    html("tr", {}, html("th", {}, "Size"), numberCell("th", "Groups"), numberCell("th", "Files"), html("th", {})),
    ...groups.sizes.map(band => html("tr", {},
      html("td", {}, whole(band.least) + (band.most > band.least ? `–${whole(band.most)}` : "")),
      numberCell("td", whole(band.groups)), numberCell("td", whole(band.files)),
      html("td", {}, html("div", { style: `width: ${round(100 * band.files / most)}%` })))));
  byId("groups").querySelector("p").textContent =
    `A chain of kept pairs${data.ordered ? ", in either direction," : ""} joins the files of a group (single linkage), so two of them can be far apart.` +
    (data.nearest ? " Pairs that --nearest dropped might join some groups." : "");
  byId("largest").querySelector("summary").textContent = groups.count > groups.largest.length ? `The ${groups.largest.length} largest groups` : "The groups";
  byId("largest").querySelector("ol").append(...groups.largest.map((group, i) =>
    html("li", {}, link(counted(group.files, "file"), () => browse({ group: i + 1 })), ": ", namesOf(group))));
}

function showAlone(alone) {
  if ((byId("alone").hidden = alone.files === 0)) return;
  byId("alone").querySelector("summary").textContent =
    `${whole(alone.files)} ${alone.files === 1 ? subject : subjects} with no ${against ? "reference" : "neighbour"} ` +
    (data.limit === null ? "that has a value" : limitText());
  byId("alone").querySelector("p").append(namesOf(alone), ". ", link("Show in the table", () => browse({ show: "alone" })));
}
