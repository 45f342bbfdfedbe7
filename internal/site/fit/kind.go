package fit

import "regexp"

var postReference = regexp.MustCompile(`(?m)^>>\d+`)

// isImageboard reports a forum whose authors have no profiles, and whose boards
// preview threads or whose posts often begin a line with another's number.
func (d *draft) isImageboard() bool {
	const postsPerReference = 20
	posts, profiled, references := 0, 0, 0
	for _, s := range d.threads {
		for _, p := range s.found.Posts {
			if posts++; p.AuthorURL != "" {
				profiled++
			}
			if postReference.MatchString(p.Text) {
				references++
			}
		}
	}
	previews := false
	for _, s := range d.indexes {
		previews = previews || s.previews
	}
	return 4*profiled < posts && (previews || references >= 2 && postsPerReference*references >= posts)
}
