// The tables under the figure. They show the columns of metadata that the figure does.

const searchText = position => [labelAt(rows, position), ...shownColumns(view).map(column => cellOf(column, position))].join("\n");

// fileField has a file's label, which leads to it in the figure, above its cells in some columns.
const fileField = (name, positionOf, columns = shownColumns(view)) => ({
  name,
  value: row => searchText(positionOf(row)),
  show: row => [link(labelAt(rows, positionOf(row)), () => showInFigure(positionOf(row))), cellsOf(columns, positionOf(row))],
});

function showNearest() {
  const { nearest, nearestValue } = rows, sign = data.values === "similarity" ? -1 : 1;
  const files = indexes(rows.files).filter(file => nearest[file] >= 0 && nearestValue[file] !== null).sort((a, b) => sign * (nearestValue[a] - nearestValue[b]));
  showSection("nearest", listing(files.length, [
    fileField("File", row => files[row]),
    fileField("Nearest", row => nearest[files[row]]),
    { name: capital(valueName), value: row => nearestValue[files[row]] },
  ]), [!data.symmetric && "A pair counts in either order.", "Click a heading to sort the table, or a label to see it in the figure."]);
}

function showConflicts({ columns, count, rows: conflicts }) {
  const field = (list, name, key) => ({ name, value: row => list[row][key] });
  byId("agreement").replaceChildren(columns.length === 0 ? "" : listing(columns.length, [
    field(columns, "Column", "column"), { ...field(columns, "Agreement", "agreement"), show: row => columns[row].agreement?.toFixed(3) },
    field(columns, "Groups", "groups"), field(columns, "Monophyletic", "monophyletic"), field(columns, "Conflicts", "conflicts"),
  ]));
  showSection("conflicts", count === 0 ? null : listing(conflicts.length, [
    fileField("File", row => conflicts[row].position, [view.names].filter(Boolean)), field(conflicts, "Column", "column"),
    { ...field(conflicts, "Value", "value"), show: row => !conflicts[row].value && html("span", { class: "none" }, "blank") },
    field(conflicts, "Suggested", "suggested"),
  ]), columns.length === 0 ? ["No column of the metadata divides the files into groups."] : [
    "Agreement is 1 if each group of a column is one piece of the tree.",
    count === 0 ? "No file lies inside another group." : "Each file listed lies inside another group, whose value is suggested for it.",
    conflicts.length < count && `There is room here for only ${whole(conflicts.length)} of the ${whole(count)}.`,
    "allpairs taxonomy writes these as tables.",
  ]);
}

function showTables() {
  if (square && rows.nearest) showNearest();
  if (data.clusters) showClusters();
  if (data.conflicts) showConflicts(data.conflicts);
}

// showContents links to the sections, which a tall figure can push far down.
function showContents() {
  const sections = [...document.querySelectorAll("#result ~ section:not([hidden])")];
  if (sections.length > 2) fill(byId("contents"), {}, sections.map(section => html("a", { href: `#${section.id}` }, section.querySelector("h2").textContent)));
}
