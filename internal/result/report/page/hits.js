// The table that leads the page of a job with --against, as hits.go wrote it.

function showHits({ queries, references, hits, threshold, metadata }, allQueries, sparse) {
  const fields = [
    { name: "query", value: row => queries[hits[row].q] },
    { name: "reference", value: row => references[hits[row].r] },
    { name: valueName, value: row => hits[row].value ?? Infinity },
    threshold !== null && { name: "match", value: row => hits[row].match ? "yes" : "no", show: row => hits[row].match && html("b", { class: "match" }, "yes") },
    ...(metadata?.columns ?? []).map(column => ({ name: column.name, value: row => cellOf(column, hits[row].r) })),
  ].filter(Boolean);
  const queriesOf = some => new Set(some.map(hit => hit.q)).size, without = queries.length - queriesOf(hits);
  showSection("hits", listing(hits.length, fields, 25), [
    `Each query has its 5 closest references${sparse ? " among those that the job kept" : ""}, closest first.`,
    without > 0 && `${whole(without)} ${without === 1 ? "query has" : "queries have"} none.`,
    threshold !== null && `A match is at a distance of ${threshold} or less. Queries with one: ${whole(queriesOf(hits.filter(hit => hit.match)))} of ${whole(queries.length)}.`,
    queries.length < allQueries && `There is room here for only the first ${whole(queries.length)} of the ${whole(allQueries)} queries.`,
    leftOutText(metadata),
  ]);
}
