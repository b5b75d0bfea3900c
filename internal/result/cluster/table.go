package cluster

import (
	"strconv"

	"allpairs/io/matrix"
)

// Table returns a heading, and a line with each file's label, cluster and representative.
func (c Clusters) Table(labels []string) []byte {
	table := matrix.AppendLabelRow(nil, "label", "cluster", "representative")
	for i, label := range labels {
		table = matrix.AppendLabelRow(table, label, strconv.Itoa(c.Number[i]), labels[c.Representative[i]])
	}
	return table
}
