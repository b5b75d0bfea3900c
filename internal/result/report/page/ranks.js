// A line for each rank, across three panels: its timeline, its time comparing, and the files it held.

const PHASE_COLOURS = {
  plan: "#8a94a0", stage: "#e6a532", prepare: "#4aa88a", exchange: "#b873ad", fetch: "#d6451b",
  compare: "#2662a8", gather: "#7cc0e4", tree: "#1c2530",
};

// lanes packs a rank's phases into as few lanes as keep them from hiding each other.
function lanes(line, job) {
  const list = [], slack = job.seconds / 300;
  for (const [name, timing] of Object.entries(line.phases).sort((a, b) => a[1].start - b[1].start)) {
    const lane = list.find(lane => lane.at(-1).end <= timing.start + slack);
    if (lane) lane.push({ name, ...timing }); else list.push([{ name, ...timing }]);
  }
  return list;
}

function timelinePanel(job, box, pitch) {
  const xOf = seconds => box.x + seconds / (job.seconds || 1) * box.width, unit = timeUnit(job.seconds);
  const step = roundBelow((job.seconds || 1) / unit[0] / 3) * unit[0];
  const ticks = Array.from({ length: Math.floor(job.seconds / step) + 1 }, (_, i) => [
    svg("path", { d: `M${round(xOf(i * step))} ${box.y}v${box.height + 4}`, stroke: RULE }),
    svg("text", { x: xOf(i * step), y: box.y + box.height + 16, "text-anchor": "middle", fill: SOFT }, duration(i * step, unit))]);
  const packed = job.lines.map(line => lanes(line, job)), room = thickness(pitch) / Math.max(...packed.map(list => list.length));
  const bars = packed.map((list, i) => list.map((lane, k) => lane.map(({ name, start, end, wall_seconds }) => {
    // A bar's area is the time spent, so a phase of short intervals far apart is a thin line.
    const height = room * clamp(wall_seconds / (end - start || 1), 0.1, 1), y = box.y + i * pitch + k * room + (room - height) / 2;
    return svg("rect", { x: xOf(start), y, width: Math.max(xOf(end) - xOf(start), 1), height, fill: PHASE_COLOURS[name] });
  })));
  let x = box.x;
  const key = job.phases.filter(name => job.lines.some(line => line.phases[name])).map(name => {
    const at = x, y = box.y + box.height + 28;
    x += textWidth(name, 11) + 28;
    return [svg("rect", { x: at, y, width: 10, height: 10, fill: PHASE_COLOURS[name] }), svg("text", { x: at + 14, y: y + 9 }, name)];
  });
  return [ticks, bars, key];
}

const thickness = pitch => pitch > 12 ? pitch * 0.75 : pitch;

function balancePanel(job, box, pitch) {
  const times = job.lines.map(line => line.phases.compare?.wall_seconds ?? 0), longest = Math.max(...times);
  if (longest === 0) return svg("text", { x: box.x, y: box.y + 12, fill: SOFT }, "none");
  const mean = box.x + job.balance * box.width;
  return [
    times.map((time, i) => svg("rect", { x: box.x, y: box.y + i * pitch, width: time / longest * box.width, height: thickness(pitch), fill: PHASE_COLOURS.compare })),
    job.ranks > 1 && svg("path", { d: `M${round(mean)} ${box.y - 3}v${box.height + 7}`, stroke: MARK, "stroke-width": 1.5 }),
    svg("text", { x: box.x + box.width, y: box.y + box.height + 16, "text-anchor": "end", fill: SOFT },
      job.ranks > 1 && [svg("tspan", { fill: MARK }, `mean ${duration(job.balance * longest)}`), ", longest "], duration(longest)),
  ];
}

// heldPanel draws a rectangle for each run of columns of which a rank held the same share.
function heldPanel(job, box, pitch) {
  return [
    job.lines.map((line, i) => {
      const unit = box.width / line.held.length, y = box.y + i * pitch, height = thickness(pitch), paths = {};
      for (const run of line.held.matchAll(/([1-9])\1*/g)) {
        const width = round(run[0].length * unit);
        paths[run[1]] = (paths[run[1]] ?? "") + `M${round(box.x + run.index * unit)} ${round(y)}h${width}v${round(height)}h${-width}z`;
      }
      return [svg("rect", { x: box.x, y, width: box.width, height, fill: "#eef1f4" }),
        Object.entries(paths).map(([ninths, d]) => svg("path", { d, fill: "#2f8f76", "fill-opacity": ninths / 9 }))];
    }),
    svg("text", { x: box.x, y: box.y + box.height + 16, fill: SOFT }, "1"),
    svg("text", { x: box.x + box.width, y: box.y + box.height + 16, "text-anchor": "end", fill: SOFT }, whole(job.files)),
  ];
}

function rankText(job, line) {
  return [
    `Rank ${line.rank} on ${line.host}, ${counted(line.threads, "thread")}`,
    `${counted(line.pairs, "pair")} among ${counted(line.files, "file")}; ${bytes(line.bytesRead)} read`,
    line.taken > 0 && `Took ${counted(line.taken, "pair")} from other ranks`,
    line.given > 0 && `Gave ${counted(line.given, "pair")} to other ranks`,
    line.kmerShare > 0 && `${digits(100 * line.kmerShare, 3)}% of the k-mer space`,
    ...job.phases.map(name => line.phases[name] &&
      `${name}: ${duration(line.phases[name].wall_seconds)}, CPU ${duration(line.phases[name].cpu_seconds)}`),
  ];
}

function drawRanks(job) {
  const pitch = clamp(Math.floor(640 / job.lines.length), 8, 40), y = 26, height = pitch * job.lines.length, width = 1180;
  const panels = [["Timeline", timelinePanel, 150, 520], ["Time comparing", balancePanel, 700, 170], ["Files held, in input order", heldPanel, 900, 270]];
  const every = Math.ceil(13 / pitch);
  const area = svg("rect", { y, width, height, fill: "transparent", class: "lines" });
  const picture = drawing(width, y + height + 46, svg("g", { "font-size": 11 },
    svg("text", { y: 13, "font-size": 12, "font-weight": "bold" }, "Rank"),
    job.lines.map((line, i) => i % every === 0 && [
      svg("text", { x: 28, y: y + i * pitch + thickness(pitch) / 2 + 4, "text-anchor": "end" }, String(line.rank)),
      svg("text", { x: 36, y: y + i * pitch + thickness(pitch) / 2 + 4, fill: SOFT }, fitText(line.host, 11, 104))]),
    panels.map(([title, draw, x, width]) => [
      svg("text", { x, y: 13, "font-size": 12, "font-weight": "bold" }, title),
      draw(job, { x, y, width, height }, pitch)])), area);
  area.onpointermove = event =>
    showTip(event, rankText(job, job.lines[positionAt({ lo: 0, hi: job.lines.length }, y, height, pointIn(picture, event).y)]));
  area.onpointerout = hideTip;
  return picture;
}
