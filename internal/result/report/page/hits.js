// The table that leads the page of a job with --against, as hits.go wrote it.

function showHits({ queries, references, hits, threshold, metadata }, allQueries, sparse) {
  // As in allpairs query, a query with no hit has a line too.
  const answered = new Set(hits.map(hit => hit.q)), matched = new Set(hits.filter(hit => hit.match).map(hit => hit.q));
  const lines = [...hits, ...indexes(queries.length).filter(q => !answered.has(q)).map(q => ({ q }))].sort((a, b) => a.q - b.q);
  const fields = [
    { name: "query", value: row => queries[lines[row].q] },
    { name: "reference", value: row => references[lines[row].r] ?? "NA" },
    { name: valueName, value: row => lines[row].value ?? (valueName === "distance" ? Infinity : -Infinity), show: row => !answered.has(lines[row].q) && "NA" },
    threshold !== null && { name: "match", value: row => lines[row].match ? "yes" : "no", show: row => lines[row].match && html("b", { class: "match" }, "yes") },
    ...(metadata?.columns ?? []).map(column => ({ name: column.name, value: row => cellOf(column, lines[row].r) })),
  ].filter(Boolean);
  showSection("hits", listing(lines.length, fields, 25), [
    `Each query has its 5 closest references${sparse ? " among those that the job kept" : ""}, closest first.`,
    threshold !== null && `A match is at a distance of ${threshold} or less. Queries with one: ${whole(matched.size)} of ${whole(queries.length)}.`,
    queries.length < allQueries && `There is room here for only the first ${whole(queries.length)} of the ${whole(allQueries)} queries.`,
    leftOutText(metadata),
  ]);
}
