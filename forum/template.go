package forum

// A Template reads the posts of one page layout.
type Template struct {
	// Preset names the software whose built-in template this is. It is empty for a learned one.
	Preset string `json:"preset,omitempty"`
	// Posts finds the posts that repeat down the page.
	Posts Wrapper `json:"posts"`
	// Opening finds an opening post that is marked up unlike the replies.
	Opening *Wrapper `json:"opening,omitempty"`
	// Comments finds the comments under a post, where they are marked up unlike the posts.
	Comments *Wrapper `json:"comments,omitempty"`
	// DateOrder is "dmy", "mdy" or "ymd", or empty where the pages do not settle it.
	DateOrder string `json:"date_order,omitempty"`
	// Confidence, from 0 to 1, is how sure it is that pages of this layout
	// are forum threads. Zero, as in a template written by hand, counts as 1.
	Confidence float64 `json:"confidence,omitempty"`
}

// A Wrapper is a T-wrapper scoped to a record, so that a missing field cannot
// shift the next tuple.
//
// A path is a list of steps joined by " > ", and matches an element whose line
// of ancestors ends in those steps. A step is a tag name or *, then any of
// .class, #id (where * stands for a run of digits), [itemprop] and :N, the
// place among the siblings that match the rest of the step. A field's path
// that starts with "> " must reach back to the top of the record.
type Wrapper struct {
	// Record is the path of each record's first element.
	Record string `json:"record"`
	// Has, if set, is a path that the first element must hold. It tells a
	// record's first row from the other rows of a table.
	Has string `json:"has,omitempty"`
	// Span is how many of the elements that follow the first may belong to the record.
	Span   int     `json:"span,omitempty"`
	Fields []Field `json:"fields"`
}

// A Field says where one value stands in a record.
type Field struct {
	Name string `json:"name"`
	// Paths are tried in order.
	Paths []string `json:"paths"`
	// Without lists the paths of elements whose text is no part of the value.
	Without []string `json:"without,omitempty"`
}
