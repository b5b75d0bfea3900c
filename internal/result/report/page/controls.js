// The controls above the figure.

// offer fills a menu with things that have names, where null is none. After a choice, the figure is drawn again.
function offer(id, choices, choose, none) {
  const menu = byId(id);
  menu.append(...choices.map(choice => html("option", {}, choice?.name ?? none)));
  menu.onchange = () => {
    choose(choices[menu.selectedIndex]);
    zoom(view.rows, view.cols);
  };
}

function setStrips(columns) {
  view.strips = [...new Set(columns)];
  colourApart(view.strips, data.metadata.palette);
  showTables();
}

function updateControls() {
  const heat = view.layout === layouts.heat, has = { tree: nodes, heat, metadata: metadataColumns.length > 0 };
  for (const control of document.querySelectorAll("[data-needs]")) control.hidden = !control.dataset.needs.split(" ").every(need => has[need]);
  byId("layout").selectedIndex = Object.values(layouts).indexOf(view.layout);
  byId("branches").selectedIndex = Object.values(branchScales ?? {}).indexOf(view.branches);
  byId("names").selectedIndex = metadataColumns.indexOf(view.names) + 1;
  byId("collapse").selectedIndex = heat ? 0 : metadataColumns.indexOf(view.collapse) + 1;
  byId("add-strip").selectedIndex = 0;
  byId("strips").replaceChildren(...view.strips.map(column => fill(button(`${column.name} ×`, () => {
    setStrips(view.strips.filter(other => other !== column));
    redraw();
  }), { title: "Remove this strip" }, [])));
  byId("show-all").disabled = view.rows.hi - view.rows.lo === rows.files && view.cols.hi - view.cols.lo === cols.files;
}

function offerColumns() {
  const columns = [null, ...metadataColumns];
  offer("names", columns, column => { view.names = column; showTables(); }, "label");
  offer("add-strip", columns, column => setStrips([...view.strips, column]), "add…");
  offer("collapse", columns, column => {
    view.collapse = column;
    if (column) setStrips([...view.strips, column]); // or a lone file would not show its group
    if (view.layout === layouts.heat) view.layout = layouts.column; // whose rows are files
  }, "none");
}

function startFigure() {
  offer("layout", Object.values(layouts), layout => { view.layout = layout; if (layout !== layouts.heat) view.cols = view.rows; });
  offer("scale", scales, scale => { view.scale = scale; });
  offer("branches", Object.values(branchScales ?? {}), scale => { view.branches = scale; });
  offerColumns();
  byId("show-all").onclick = () => zoom(everything(rows), everything(cols));
  byId("search").oninput = search;
  byId("controls").onsubmit = event => {
    event.preventDefault();
    byId("matches").querySelector("button")?.click();
  };
  byId("save-figure").onclick = () => saveDrawing(view.layout.draw(view, {}).picture, "figure.svg");
  byId("save-tree").onclick = () => saveDrawing(drawColumnFigure({ ...view, collapse: null }, { everyName: true }).picture, "tree.svg");
  byId("save-heat").onclick = () => saveDrawing(drawHeatFigure(view, { withTree: false }).picture, "heatmap.svg");
  redraw();
}
