// The table of single-linkage clusters, at the distance that the reader chooses, from the links that clusters.go wrote.

// clustersAt lists the positions of each cluster's files. The clusters come in
// the order of their first inputs, in which allpairs cluster numbers them.
function clustersAt({ to, distances, positions }, limit) {
  const parents = indexes(to.length), clusters = new Map();
  const rootOf = file => {
    while (parents[file] !== file) file = parents[file] = parents[parents[file]];
    return file;
  };
  distances.forEach((distance, file) => { if (distance !== null && distance <= limit) parents[rootOf(file)] = rootOf(to[file]); });
  positions.forEach((position, file) => {
    if (!clusters.has(rootOf(file))) clusters.set(rootOf(file), []);
    clusters.get(rootOf(file)).push(position);
  });
  return [...clusters.values()];
}

// compositionOf names the largest few groups of a column among some files.
function compositionOf(column, files) {
  const groups = groupSizes(files.map(file => column.of[file]));
  return groups.slice(0, 3).map(([group, size]) => `${column.groups[group]}\u00a0(${whole(size)})`).join(", ") + (groups.length > 3 ? ", …" : "");
}

function clusterTable(clusters) {
  const order = indexes(clusters.length).sort((a, b) => clusters[b].length - clusters[a].length), filesOf = row => clusters[order[row]];
  const members = (files, most) => {
    const cell = html("span", {}, files.slice(0, most).map((file, i) => [i > 0 && ", ", link(nameAt(view, rows, file), () => showInFigure(file))]));
    return fill(cell, {}, files.length > most ? [", ", link(`and ${whole(files.length - most)} more`, () => cell.replaceWith(members(files, most + 200)))] : []);
  };
  return listing(order.length, [
    { name: "Cluster", value: row => order[row] + 1 },
    { name: "Files", value: row => filesOf(row).length },
    { name: "Members", value: row => filesOf(row).map(searchText).join("\n"), show: row => members(filesOf(row), 3) },
    ...view.strips.map(column => ({ name: column.name, value: row => compositionOf(column, filesOf(row)) })),
  ]);
}

function showClusters() {
  const limit = byId("cluster-distance").valueAsNumber, clusters = limit >= 0 ? clustersAt(data.clusters, limit) : null;
  const alone = clusters?.filter(files => files.length === 1).length;
  byId("cluster-count").textContent = clusters ? counted(clusters.length, "cluster") + (alone > 0 ? `, with ${counted(alone, "singleton")}` : "") : "Give a distance of 0 or more";
  showSection("clusters", clusters && clusterTable(clusters), clusters ? [
    "A chain of pairs within the distance joins the files of a cluster, so two of them can be farther apart.",
    `These are the clusters of allpairs cluster --linkage single --max-distance ${limit}, which also picks representatives and has other linkages.`,
  ] : []);
}

// startClusters begins at the distance given, or else at the median of the links.
function startClusters() {
  if (!data.clusters) return;
  const links = Float64Array.from(data.clusters.distances.filter(distance => distance !== null)).sort();
  byId("cluster-distance").value = data.clusters.start ?? digits(quantile(links, 0.5) ?? 0, 2);
  byId("cluster-distance").oninput = showClusters;
}
