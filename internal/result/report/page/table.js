// The table of each file's nearest neighbours, as table.go wrote it: searching, ordering and paging.

const PAGE_FILES = 20;

// What the table shows. The rest of its state is in the controls.
const browsing = { files: [], page: 0, group: 0, opened: new Set(), columns: [] };

// index has, for each file, where its neighbours start in the table; and the labels as they are searched.
const index = { starts: [0], labels: [] };

const neighboursOf = file => Array.from({ length: index.starts[file + 1] - index.starts[file] }, (_, i) => index.starts[file] + i);

// browse starts the table afresh, with one search or filter.
function browse({ search = "", show = "all", group = 0 }) {
  const choice = byId("show").querySelector("[value=group]");
  browsing.group = group;
  choice.hidden = !group;
  choice.textContent = `group ${whole(group)}`;
  byId("search").value = search;
  byId("show").value = group ? "group" : show;
  findFiles();
  byId("controls").scrollIntoView({ block: "nearest" });
}

function findFiles() {
  const { counts, groups, neighbours, values } = data.table, wanted = simplify(byId("search").value.trim());
  const shows = { all: () => true, paired: file => counts[file] > 0, alone: file => counts[file] === 0, group: file => groups[file] === browsing.group }[byId("show").value];
  // A reference has no line of its own, so its label finds the queries that it is near.
  const matches = file => index.labels[file].includes(wanted) || browsing.columns.some(column => simplify(cellOf(column, file)).includes(wanted)) ||
    against && neighboursOf(file).some(at => index.labels[neighbours[at]].includes(wanted));
  const key = file => counts[file] === 0 ? Infinity : (similar ? -1 : 1) * values[index.starts[file]];
  const order = { closest: (a, b) => key(a) - key(b), farthest: (a, b) => key(b) - key(a), most: (a, b) => counts[b] - counts[a], input: () => 0 }[byId("order").value];
  const exact = file => index.labels[file] === wanted;
  browsing.files = [...counts.keys()].filter(file => shows(file) && matches(file)).sort((a, b) => exact(b) - exact(a) || order(a, b) || a - b);
  browsing.opened = new Set(browsing.files.filter((file, _, found) => wanted && (found.length <= 3 || exact(file))));
  turnTo(0);
}

// fileRows shows a file's nearest, and once it is opened all that the page has.
function fileRows(file) {
  const { labels, counts, groups, neighbours, values } = data.table, all = neighboursOf(file), opened = browsing.opened.has(file);
  const pair = at => [
    html("td", {}, link(labels[neighbours[at]], () => browse({ search: labels[neighbours[at]] })), cellsOf(browsing.columns, neighbours[at])),
    numberCell("td", digits(values[at], 7))];
  const toggle = () => {
    browsing.opened[opened ? "delete" : "add"](file);
    turnTo(browsing.page);
  };
  return [
    html("tr", {}, html("td", {}, labels[file], cellsOf(browsing.columns, file)),
      all.length > 0 ? pair(all[0]) : html("td", { colspan: 2, class: "none" }, "none kept"),
      numberCell("td", all.length > 1 ? fill(link(`${whole(counts[file])} ${opened ? "▾" : "▸"}`, toggle), { "aria-expanded": String(opened) }, []) : whole(counts[file])),
      groups && numberCell("td", groups[file] > 0 && link(whole(groups[file]), () => browse({ group: groups[file] })))),
    all.slice(1, opened ? Infinity : 1).map(at => html("tr", { class: "further" }, html("td", {}), pair(at), html("td", { colspan: groups ? 2 : 1 }))),
  ];
}

function turnTo(page) {
  const first = page * PAGE_FILES, files = browsing.files.slice(first, first + PAGE_FILES);
  browsing.page = page;
  byId("neighbours").replaceChildren(
    html("thead", {}, html("tr", {}, html("th", {}, capital(subject)), html("th", {}, against ? "Nearest reference" : "Nearest"),
      numberCell("th", capital(valueName)), numberCell("th", "Kept"), data.table.groups && numberCell("th", "Group"))),
    html("tbody", {}, files.map(fileRows)));
  byId("shown").textContent = files.length > 0 ? `${whole(first + 1)}–${whole(first + files.length)} of ${whole(browsing.files.length)}` : "0 found";
  byId("previous").disabled = page === 0;
  byId("next").disabled = first + files.length === browsing.files.length;
}

// offerMetadata shows the columns that the flags chose, or else the first, and lets the reader add another.
function offerMetadata(metadata) {
  const columns = metadata?.columns ?? [], chosen = shownColumns(firstColumns(metadata)), menu = byId("column");
  const choices = chosen.length > 0 ? [null, ...columns.filter(column => !chosen.includes(column))] : columns;
  const choose = () => { browsing.columns = [...chosen, choices[menu.selectedIndex]].filter(Boolean); };
  menu.parentElement.hidden = !choices.some(Boolean);
  menu.append(...choices.map(column => html("option", {}, column?.name ?? "add…")));
  menu.onchange = () => { choose(); findFiles(); };
  choose();
}

function startTable({ labels, counts, depth }) {
  for (const count of counts) index.starts.push(index.starts.at(-1) + Math.min(count, depth));
  index.labels = labels.map(simplify);
  const options = choices => Object.entries(choices).map(([value, text]) => html("option", { value }, text));
  byId("show").append(...options({ all: `all ${subjects}`, paired: "those with a neighbour", alone: "those with none" }), html("option", { value: "group", hidden: "" }));
  byId("order").append(...options({ closest: "closest first", farthest: "farthest first", most: "most neighbours first", input: "as the inputs" }));
  byId("search").oninput = byId("show").onchange = byId("order").onchange = findFiles;
  byId("controls").onsubmit = event => event.preventDefault();
  byId("previous").onclick = () => turnTo(browsing.page - 1);
  byId("next").onclick = () => turnTo(browsing.page + 1);
  byId("caption").textContent = [
    depth > 1 && counts.some(count => count > 1) && `Click a number under Kept for the ${subject}'s other neighbours.`,
    against && "A reference's label finds the queries that it is near.",
    counts.some(count => count > depth) && `The page holds only the ${depth === 1 ? "nearest" : `${depth} nearest`} of each ${subject}; ${data.file} has them all.`,
    counts.length < data.files && `There is room here for only the first ${whole(counts.length)} of the ${whole(data.files)} ${subjects}, though the summary above counts all.`,
    leftOutText(data.metadata),
  ].filter(Boolean).join(" ");
  offerMetadata(data.metadata);
  findFiles();
}
