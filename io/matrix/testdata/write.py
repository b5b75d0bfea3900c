"""Writes one matrix in pandas's usual ways, into the current folder. Each file
is named LABELS-VALUES-FORM-WRITER-SIDES, for TestFilesFromPandas."""
import itertools

import numpy as np
import pandas as pd

hundredths = np.array([[0, 10, 40, 50], [10, 0, 45, 55], [40, 45, 0, 20], [50, 55, 20, 0]])
labels = {
    "plain": list("ABCD"),
    "spaces": ["E. coli K-12", "B 2", "3 C", "D"],
    "numbers": [101, 102, 103, 104],
    "none": None,
}
writers = {"csv": {}, "tabs": {"sep": "\t", "na_rep": "NA"}, "table": {"sep": " ", "na_rep": "nan"}, "csv2": {"sep": ";", "decimal": ","}}
sides = {"both": {}, "header": {"index": False}, "rows": {"header": False}, "bare": {"index": False, "header": False}}

for kind, values in itertools.product(labels, ["decimal", "whole"]):
    m = pd.DataFrame(hundredths / 100 if values == "decimal" else hundredths, labels[kind], labels[kind])
    ones = np.ones(m.shape, bool)
    forms = {
        "square": m,
        "named": m.rename_axis("genome"),
        "columnsOnly": m.reset_index(drop=True),
        "lower": m.where(np.tril(ones)),
        "lowerStrict": m.where(np.tril(ones, -1)),
        "lowerZero": m.where(np.tril(ones), 0),
        "upper": m.where(np.triu(ones)),
        "upperStrict": m.where(np.triu(ones, 1)),
        "upperZero": m.where(np.triu(ones), 0),
        "long": m.stack().reset_index(),
        "longHalf": m.where(np.triu(ones, 1)).stack().dropna().reset_index(),
        "longMelt": m.reset_index().melt(id_vars="index"),
        "longNA": m.where(np.tril(ones)).reset_index().melt(id_vars="index"),
        # These keep labels in the index.
        "longStack": m.stack(),
        "longStackNamed": m.rename_axis(index="a", columns="b").stack(),
        "longMeltIndex": m.melt(ignore_index=False),
    }
    for (form, x), writer, side in itertools.product(forms.items(), writers, sides):
        needs_index = form.startswith("longStack") or form == "longMeltIndex"
        if not (needs_index and "index" in sides[side] or form == "columnsOnly" and side != "both"):
            x.to_csv(f"{kind}-{values}-{form}-{writer}-{side}", **writers[writer], **sides[side])
    m.to_string(f"{kind}-{values}-square-print-both")
