package forum

// ModelVersion is the format version of the models that this release writes.
const ModelVersion = 1

// A Model is what was learned about one forum. It prints as JSON that a user
// can read, edit and give back.
type Model struct {
	Version  int    `json:"version"`
	Site     string `json:"site"`
	BasePath string `json:"base_path"`
	Engine   string `json:"engine,omitempty"`
	Lang     string `json:"lang,omitempty"`
	// Kind is "forum", "qa", "mail" or "imageboard". If it is empty, the posts decide between the first two.
	Kind string `json:"kind,omitempty"`
	// SiteNames are the texts that stand in the <title> of every thread, and so are the title of none.
	SiteNames []string `json:"site_names,omitempty"`
	// Signatures are last lines to cut from the text of any post that ends in them.
	Signatures []string `json:"signatures,omitempty"`
	// Boilerplate is the lines that a mail archive puts above or below the text of every message.
	Boilerplate []string `json:"boilerplate,omitempty"`
	// TrustURLs keeps threads as their URLs name them, even if they share posts.
	TrustURLs bool `json:"trust_urls,omitempty"`
	// SampledPages is how many pages the model was learned from.
	SampledPages int  `json:"sampled_pages"`
	URLs         URLs `json:"urls"`
	// Templates has an entry for each layout, so that a model outlives a
	// change of theme or software.
	Templates []Template `json:"templates"`
}
