// Puts the page together.

function showHeading() {
  const settings = data.job?.settings ?? {};
  const things = { protein: "proteomes", dna: "genomes" }[settings.alphabet?.toLowerCase()] ?? (settings.kernel === "vectors" ? "vectors" : "files");
  const plural = valueName === "similarity" ? "similarities" : `${valueName}s`;
  const title = square ? `${capital(plural)} among ${whole(rows.files)} ${things}` : `${capital(plural)} of ${whole(rows.files)} × ${whole(cols.files)} ${things}`;
  byId("title").textContent = title;
  document.title = `${title} · allpairs`;
  byId("subtitle").textContent = [
    data.name, settings.kernel === "cvtree" && "CVTree", settings.exec, settings.k && `k = ${settings.k}`,
    settings.metric !== "hao" && settings.metric, data.job?.started.slice(0, 10),
  ].filter(Boolean).join(" · ");
}

function showWarnings() {
  fill(byId("warnings"), {}, (data.warnings ?? []).map(({ title, advice, items, more }) =>
    html("details", items ? {} : { open: "" },
      html("summary", {}, title),
      advice && html("p", {}, advice),
      items && html("ul", {}, items.map(item => html("li", {}, item)), more > 0 && html("li", {}, `and ${whole(more)} more`)))));
}

showHeading();
showWarnings();
startFigure();
byId("job").hidden = !data.job;
if (data.job) showJob(data.job);
showCitations(data.job);
