package forum

// URLs describes a forum's addresses. Each regex matches an absolute URL in
// full, once its fragment and the parameters in DropParams are removed.
type URLs struct {
	Entry      string   `json:"entry,omitempty"`
	Index      []string `json:"index_regexes"`
	Thread     []string `json:"thread_regexes"`
	Flip       []string `json:"flip_regexes"`
	DropParams []string `json:"drop_params"`
}
