// A table that can be searched and sorted, and shows a page of its rows at a time.

// listing makes one from a number of rows and some fields. A field has a name and
// value(row), which is text or a number, and may have show(row) to draw its cell.
function listing(count, fields, pageRows = 10) {
  const numeric = fields.map(field => count > 0 && typeof field.value(0) === "number");
  const search = html("input", { type: "search", placeholder: "Search this table", "aria-label": "Search this table" });
  const shown = html("span", { "aria-live": "polite" }), body = html("tbody", {});
  const previous = button("Previous", () => turnTo(first - pageRows)), next = button("Next", () => turnTo(first + pageRows));
  let order = indexes(count), found = order, first = 0, texts = null;

  function turnTo(row) {
    const page = found.slice(first = row, row + pageRows);
    body.replaceChildren(...page.map(row => html("tr", {}, fields.map((field, i) =>
      html("td", numeric[i] ? { class: "number" } : {}, field.show?.(row) || (numeric[i] ? digits(field.value(row), 7) : field.value(row)))))));
    shown.textContent = page.length > 0 ? `${whole(first + 1)}–${whole(first + page.length)} of ${whole(found.length)}` : "0 found";
    previous.disabled = first === 0;
    next.disabled = first + page.length === found.length;
  }

  function find() {
    const wanted = simplify(search.value.trim());
    if (wanted) texts ??= indexes(count).map(row => simplify(fields.filter((_, i) => !numeric[i]).map(field => field.value(row)).join("\n")));
    found = wanted ? order.filter(row => texts[row].includes(wanted)) : order;
    turnTo(0);
  }

  function sortBy(i) {
    const sign = headings[i].ariaSort === "ascending" ? -1 : 1, values = indexes(count).map(fields[i].value);
    const compare = numeric[i] ? (a, b) => a - b : new Intl.Collator("en", { numeric: true }).compare;
    for (const heading of headings) heading.ariaSort = null;
    headings[i].ariaSort = sign > 0 ? "ascending" : "descending";
    order = indexes(count).sort((a, b) => sign * compare(values[a], values[b]));
    find();
  }

  const headings = fields.map((field, i) => html("th", numeric[i] ? { class: "number" } : {}, link(field.name, () => sortBy(i))));
  search.oninput = find;
  turnTo(0);
  return html("div", { class: "listing" },
    count > pageRows && html("div", { class: "toolbar" }, search, html("span", { class: "save" }, shown, " ", previous, " ", next)),
    html("div", { class: "scroll" }, html("table", {}, html("thead", {}, html("tr", {}, headings)), body)));
}

// showSection fills and reveals a section that has a place for a table, and a caption.
function showSection(id, table, caption) {
  byId(id).hidden = false;
  byId(id).querySelector(".table").replaceChildren(table ?? "");
  byId(id).querySelector(".caption").textContent = caption.filter(Boolean).join(" ");
}
