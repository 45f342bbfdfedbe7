package synth

import (
	"fmt"
	"iter"
	"path"
	"regexp"

	"github.com/threadmill/threadmill/internal/measure/truth"
)

var plainPath = regexp.MustCompile(`^[A-Za-z0-9/._~-]*$`)

// cleanDirectory puts a slash at both ends of a directory that is not empty.
func cleanDirectory(directory string) (string, error) {
	if !plainPath.MatchString(directory) {
		return "", fmt.Errorf("the directory %q must be a path like /d/, of ASCII letters, digits and -._~", directory)
	}
	if directory == "" {
		return "", nil
	}
	if directory = path.Clean("/" + directory); directory != "/" {
		directory += "/"
	}
	return directory, nil
}

// misleadingDirectories are named as if they held threads, or no forum.
var misleadingDirectories = []string{"d", "issues", "help"}

// OnOneHost returns forums that share the first one's origin. Each gets a
// directory of its own, within the one that its options name. The first has the
// host's other pages, and its home page links to the rest.
func OnOneHost(options []Options) []*Forum {
	forums := make([]*Forum, len(options))
	for i, o := range options {
		name := "f" + itoa(i+1)
		if i < len(misleadingDirectories) {
			name = misleadingDirectories[i]
		}
		if o.Directory = path.Join(o.Directory, name); i > 0 {
			o.Origin = forums[0].Origin
		}
		forums[i] = New(o)
		forums[i].host = forums
	}
	return forums
}

// PagesOf yields the pages of each forum in turn.
func PagesOf(forums []*Forum) iter.Seq[Page] {
	return func(yield func(Page) bool) {
		for _, f := range forums {
			for page := range f.Pages() {
				if !yield(page) {
					return
				}
			}
		}
	}
}

// label returns the truth's name for a board or thread, which must be unique on the host.
func (f *Forum) label(id string) truth.ID {
	if f.host != nil {
		id = f.scheme.base + id
	}
	return truth.ID(id)
}
