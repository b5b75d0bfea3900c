// Puts the page of a matrix together.

showHeading(square ? `${pluralOf(valueName)} among ${whole(rows.files)} ${nameOfFiles()}`
  : `${pluralOf(valueName)} of ${whole(rows.files)} × ${whole(cols.files)} ${nameOfFiles()}`);
showEstimate(data.estimate);
showWarnings();
if (data.hits) showHits(data.hits, rows.files, false);
startFigure();
startClusters();
showTables();
byId("job").hidden = !data.job;
if (data.job) showJob(data.job);
showCitations(data.job);
showContents();
