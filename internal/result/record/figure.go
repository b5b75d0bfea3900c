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
