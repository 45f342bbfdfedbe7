package forum

// A Template reads the posts of one page layout.
type Template struct {
	// Wrappers find the posts. There are several where an opening post or a
	// nested reply is marked up unlike the rest.
	Wrappers []Wrapper `json:"wrappers"`
	// DateOrder is "dmy" or "mdy", or empty where the pages do not settle it.
	DateOrder string `json:"date_order,omitempty"`
}

// A Wrapper is a T-wrapper scoped to a record, so that a missing field cannot
// shift the next tuple.
type Wrapper struct {
	// Record is the path that each record's first node ends.
	Record string  `json:"record"`
	Fields []Field `json:"fields"`
}

// A Field says where one value stands in a record.
type Field struct {
	Name string `json:"name"`
	// Paths are tried in order.
	Paths []string `json:"paths"`
}
