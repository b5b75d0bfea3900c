# Writes one matrix in R's usual ways, into the current folder. Each file is named
# LABELS-VALUES-FORM-WRITER-SIDES, for TestFilesFromR.
distances <- c(0, .1, .4, .5, .1, 0, .45, .55, .4, .45, 0, .2, .5, .55, .2, 0)
labels <- list(
  plain = c("A", "B", "C", "D"),
  spaces = c("E. coli K-12", "B 2", "3 C", "D"),
  numbers = c("101", "102", "103", "104"),
  none = NULL
)
writers <- list(
  table = function(x, ...) write.table(x, ...),
  unquoted = function(x, ...) write.table(x, quote = FALSE, ...),
  tabs = function(x, ...) write.table(x, sep = "\t", quote = FALSE, ...),
  blanks = function(x, ...) write.table(x, sep = "\t", na = "", ...)
)
fill <- function(m, cells, value) replace(m, cells, value)

for (kind in names(labels)) for (values in c("decimal", "whole")) {
  m <- matrix(distances, 4, dimnames = list(labels[[kind]], labels[[kind]]))
  if (values == "whole") m <- round(m * 100)
  long <- as.data.frame(as.table(m))
  forms <- list(
    square = m,
    frame = data.frame(m), # which alters the names of the columns
    dist = as.matrix(as.dist(m)),
    lower = fill(m, upper.tri(m), NA),
    lowerStrict = fill(m, upper.tri(m, diag = TRUE), NA),
    lowerZero = fill(m, upper.tri(m), 0),
    upper = fill(m, lower.tri(m), NA),
    upperStrict = fill(m, lower.tri(m, diag = TRUE), NA),
    upperZero = fill(m, lower.tri(m), 0),
    long = long,
    longHalf = long[lower.tri(m), ],
    longNA = as.data.frame(as.table(fill(m, upper.tri(m), NA)))
  )
  name <- function(...) paste(kind, values, ..., sep = "-")
  for (form in names(forms)) {
    x <- forms[[form]]
    for (w in names(writers)) {
      writers[[w]](x, file = name(form, w, "both"))
      writers[[w]](x, file = name(form, w, "corner"), col.names = NA)
      writers[[w]](x, file = name(form, w, "header"), row.names = FALSE)
      writers[[w]](x, file = name(form, w, "rows"), col.names = FALSE)
      writers[[w]](x, file = name(form, w, "bare"), row.names = FALSE, col.names = FALSE)
    }
    write.csv(x, name(form, "csv", "both"))
    write.csv(x, name(form, "csv", "header"), row.names = FALSE)
    write.csv2(x, name(form, "csv2", "both"))
    write.csv2(x, name(form, "csv2", "header"), row.names = FALSE)
  }
  capture.output(as.dist(m), file = name("dist", "print", "both"))
  capture.output(print(as.dist(m), diag = TRUE), file = name("distDiagonal", "print", "both"))
  if (kind != "none") capture.output(m, file = name("square", "print", "both"))
}
