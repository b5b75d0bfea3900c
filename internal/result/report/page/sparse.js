// Puts the page of a sparse result together, from what sparse.go wrote.

const data = JSON.parse(byId("data").textContent);
const against = data.references > 0, similar = data.values === "similarity";
const [subject, subjects] = against ? ["query", "queries"] : ["file", "files"];
const valueName = data.job.settings.metric === "covariance" ? "covariance" : data.values;

showHeading(against ? `neighbours of ${whole(data.files)} ${data.files === 1 ? subject : subjects} among ${counted(data.references, "reference")}`
  : `neighbours among ${whole(data.files)} ${nameOfFiles()}`);
showKept();
showEstimate(data.estimate);
showWarnings();
if (data.hits) showHits(data.hits, data.files, true);
showCounts();
showDistribution(data.histogram);
showGroups(data.groups);
showAlone(data.alone);
startTable(data.table);
showJob(data.job);
showCitations(data.job);
