// Metadata, as metadata.go wrote it. A column has its groups, which are its
// distinct cells, their colours, and the group of each file.

const BLANK = -1;

const cellOf = (column, file) => column.groups[column.of[file]] ?? "";

// groupSizes counts the groups of some files, and returns [group, size] for each, the largest first.
function groupSizes(groups) {
  const sizes = new Map();
  for (const group of groups) if (group !== BLANK) sizes.set(group, (sizes.get(group) ?? 0) + 1);
  return [...sizes].sort((a, b) => b[1] - a[1] || a[0] - b[0]);
}

// firstColumns gives the columns that --label-by and --color-by chose.
function firstColumns(metadata) {
  const strips = metadata?.colorBy.map(i => metadata.columns[i]) ?? [];
  return { names: metadata?.columns[metadata.labelBy] ?? null, strips };
}

// colourApart changes the colours that an earlier strip has too, for as long as the palette has others.
// Figure.AddStrip has done so already for the strips of --color-by.
function colourApart(strips, palette) {
  const taken = new Set();
  for (const column of strips) {
    const own = column.ownColours ??= column.colours;
    const spare = palette.filter(colour => !taken.has(colour) && !own.includes(colour));
    column.colours = own.map(colour => taken.has(colour) && spare.shift() || colour);
    for (const colour of column.colours) taken.add(colour);
  }
}

const shownColumns = ({ names, strips }) => [...new Set([names, ...strips])].filter(Boolean);

// A colour says nothing in a column where most files have a value of their own.
const swatchOf = (column, group) => column.groups.length <= column.of.length / 2 && html("span", { class: "swatch", style: `background: ${column.colours[group]}` });

// cellsOf is a line with a file's cells, to go under its label in a table.
function cellsOf(columns, file) {
  return html("div", { class: "cells-of" }, columns.map(column =>
    column.of[file] !== BLANK && html("span", { title: column.name }, swatchOf(column, column.of[file]), cellOf(column, file))));
}

function leftOutText(metadata) {
  const { files: count, labels: names } = metadata?.leftOut ?? {};
  return count > 0 && `The page has no room for ${counted(count, "column")} of the metadata: ${names.join(", ")}${count > names.length ? " and others" : ""}. ` +
    "Those of --label-by and --color-by get room first.";
}
