package record

// Figure says how a tree is named, coloured and rooted. Each field means what
// the like-named flag does, and none changes a distance.
type Figure struct {
	Metadata string `json:"metadata,omitempty"` // the table's path
	IDColumn string `json:"id_column,omitempty"`

	LabelBy string   `json:"label_by,omitempty"`
	ColorBy []string `json:"color_by,omitempty"`

	Outgroup   []string `json:"outgroup,omitempty"`
	OutgroupBy string   `json:"outgroup_by,omitempty"` // COLUMN=VALUE
	Midpoint   bool     `json:"midpoint,omitempty"`
}

// RootFlags returns the names of the rooting flags that were given.
func (f Figure) RootFlags() (flags []string) {
	if f.Midpoint {
		flags = append(flags, "--midpoint")
	}
	if len(f.Outgroup) > 0 {
		flags = append(flags, "--outgroup")
	}
	if f.OutgroupBy != "" {
		flags = append(flags, "--outgroup-by")
	}
	return flags
}
