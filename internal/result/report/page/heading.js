// The top of every page: its title, whether the values are estimates, and the warnings.

const pluralOf = name => name === "similarity" ? "similarities" : `${name}s`;

// nameOfFiles says what the job compared.
function nameOfFiles() {
  const settings = data.job?.settings ?? {};
  return { protein: "proteomes", dna: "genomes" }[settings.alphabet?.toLowerCase()] ?? (settings.kernel === "vectors" ? "vectors" : "files");
}

function showHeading(subject) {
  const settings = data.job?.settings ?? {}, title = capital(data.estimate ? `estimated ${subject}` : subject);
  byId("title").textContent = title;
  document.title = `${title} · allpairs`;
  byId("subtitle").textContent = [
    data.name, settings.kernel === "cvtree" && "CVTree", settings.exec, settings.k && `k = ${settings.k}`,
    settings.metric !== "hao" && settings.metric, data.job?.started.slice(0, 10),
  ].filter(Boolean).join(" · ");
}

function showEstimate(estimate) {
  if (!estimate) return;
  const error = estimate.pairs_measured > 0
    ? `The typical error is ${digits(estimate.typical_error, 2)}: the root mean square difference from the exact value, ` +
      `measured on ${counted(estimate.pairs_measured, "pair")}. Single pairs can be further off, ` +
      "and values that differ by less than the error may be in the wrong order."
    : "Their error was not measured.";
  byId("estimate").hidden = false;
  byId("estimate").append(html("b", {}, `These values are estimates from 1/${estimate.sample} of the k-mers.`), " ", error,
    data.tree ? " The tree is built from them, so its short branches are uncertain." : "",
    data.table ? " The pairs were chosen by these estimates, so an exact run may keep others." : "");
}

function showWarnings() {
  fill(byId("warnings"), {}, (data.warnings ?? []).map(({ title, advice, items, more }) =>
    html("details", items ? {} : { open: "" },
      html("summary", {}, title),
      advice && html("p", {}, advice),
      items && html("ul", {}, items.map(item => html("li", {}, item)), more > 0 && html("li", {}, `and ${whole(more)} more`)))));
}
