package forum

// URLs describes a forum's addresses. Each regex matches an absolute URL in
// full, once its fragment and the parameters in DropParams are removed. Index
// and Thread match first pages, and Flip the later pages of both.
type URLs struct {
	Entry      string   `json:"entry,omitempty"`
	Index      []string `json:"index_regexes"`
	Thread     []string `json:"thread_regexes"`
	Flip       []string `json:"flip_regexes"`
	DropParams []string `json:"drop_params"`
	Paging     []Paging `json:"paging,omitempty"`
	// Views matches other URLs that show a thread's posts, such as permalinks.
	// Their pages are read, but a crawl does not follow them.
	Views []string `json:"view_regexes,omitempty"`
	// SameThread has regexes with groups. The pages whose URLs give the same
	// groups, by any of them, are one thread.
	SameThread []string `json:"same_thread,omitempty"`
	// Lists is like Views, for pages that list threads, where a crawl needs none of them.
	Lists []string `json:"list_regexes,omitempty"`
}

// A Paging says how the URL of a later page is made from that of the first.
type Paging struct {
	// Of is IndexPage or ThreadPage.
	Of PageType `json:"of"`
	// Later is the text that a later page's URL has, with {n} for its number,
	// where the first page's URL has First.
	Later string `json:"later"`
	First string `json:"first"`
	// Second is the number for page 2, and Step what each further page adds.
	Second int `json:"second"`
	Step   int `json:"step"`
}
