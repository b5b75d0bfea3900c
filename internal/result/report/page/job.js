// The summary of the job, and what to cite.

function jobTotals(job) {
  return [
    [duration(job.seconds), `on ${counted(job.ranks, "rank")}, ${counted(job.hosts, "host")}, ${counted(job.threads, "thread")}`],
    [whole(job.pairsComputed), "pairs computed" + (job.replicates ? ", with replicates" : "") + (job.pairsReused ? `; ${whole(job.pairsReused)} reused` : "")],
    job.ranks > 1 && job.balance > 0 && [percent(job.balance), "load balance: mean over longest"],
    job.schedule === "steal" && [whole(job.moved.pairs), "pairs moved between ranks" + withFiles(job.moved)],
    job.slices > 1 && [`${whole(job.slices)} slices`, "of the k-mer space" + (job.sumBytesSent ? `; ${bytes(job.sumBytesSent)} of partial sums sent` : "")],
    job.hosts > 1 && job.pairsComputed > 0 && [percent(1 - job.hostShare),
      `storage saved: ${job.slices > 1 ? "a slice of " : ""}at most ${whole(job.hostFiles)} of ${whole(job.files)} files a host`],
    [bytes(job.bytesRead), "read" + (job.bytesSent ? `; ${bytes(job.bytesSent)} exchanged` : "")],
  ];
}

const withFiles = move => (move.files ? `, with ${counted(move.files, "file")} (${bytes(move.bytes)})` : "") +
  (move.files_prepared ? `; ${counted(move.files_prepared, "file")} handed over to be prepared` : "");

// balanceFacts lists what the ranks took from each other, or says that they should have.
function balanceFacts(job) {
  const unlisted = job.moveCount - job.moves.length;
  return [
    ["Schedule", job.schedule],
    ...job.moves.map(move => [`Rank ${move.from} to ${move.to}`, counted(move.pairs, "pair") + withFiles(move)]),
    ["Other ranks", unlisted > 0 && `${counted(unlisted, "smaller move")}, listed in run.json`],
    ["Recommendation", job.imbalance && `${capital(job.imbalance)}.`],
  ];
}

function showJob(job) {
  showTotals(byId("totals"), jobTotals(job));
  byId("ranks").append(drawRanks(job));
  byId("ranks-caption").textContent = [
    "A bar runs from the first start of a phase to its last end, and is thinner the less of that time it took.",
    job.group > 1 && `After rank 0, each line is the slowest of ${job.group} ranks.`,
    job.pairsComputed === 0 && "Every pair had been computed by an earlier run.",
    "Point at a line for its figures.",
  ].filter(Boolean).join(" ");
  byId("command").textContent = job.command;
  const facts = [
    ["Version", `allpairs ${job.version}`],
    ["Started", job.started],
    ["Settings", Object.entries(job.settings).map(([name, value]) => `${name} = ${value}`).join(", ")],
    ["Placement", job.placement],
    ...balanceFacts(job),
    ["Transport", job.transport],
    ["Instructions", job.instructionSet],
  ];
  fill(byId("facts"), {}, facts.map(([name, text]) => text && [html("dt", {}, name), html("dd", {}, text)]));
}

function showCitations(job) {
  const works = [
    job?.settings.kernel === "cvtree" && ["Composition vectors", "Qi J, Wang B, Hao B (2004). Whole proteome prokaryote phylogeny " +
      "without sequence alignment: a K-string composition approach. Journal of Molecular Evolution 58:1–11."],
    data.tree?.midpoint && ["Neighbour joining", "Saitou N, Nei M (1987). The neighbor-joining method: a new method for " +
      "reconstructing phylogenetic trees. Molecular Biology and Evolution 4:406–425."],
    job && ["Placing files on nodes", "Zhang, Tian, Kelly, Fidge (2016). Scalable and efficient data distribution for " +
      "distributed computing of all-to-all comparison problems. Future Generation Computer Systems."],
  ].filter(Boolean);
  byId("citing").hidden = works.length === 0;
  fill(byId("citations"), {}, works.map(([use, work]) => html("li", {}, html("b", {}, `${use}. `), work)));
}
