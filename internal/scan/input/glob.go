package input

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// isGlob says whether name has a wildcard. An http URL never does.
func isGlob(name string) bool {
	return strings.ContainsAny(name, "*?[") && !strings.HasPrefix(name, "http://") && !strings.HasPrefix(name, "https://")
}

// addGlob takes in each match as if it had been named, as a shell would have it.
func (r *resolver) addGlob(pattern string) {
	matches, err := glob(pattern)
	if err != nil {
		r.fail(pattern, fmt.Errorf("%s: %w", pattern, err))
	} else if len(matches) == 0 {
		r.fail(pattern, fmt.Errorf("%s: no file matches", pattern))
	}
	dir, _ := splitGlob(filepath.ToSlash(pattern))
	for _, match := range matches {
		if _, err := os.Stat(match); err != nil {
			r.fail(match, err)
		} else if !r.stopped() && !r.excluded(match) {
			r.addPath(match, filepath.Clean(dir))
		}
	}
}

// glob is filepath.Glob with "**" for the files at any depth, and with no hidden
// files unless the pattern asks for them.
func glob(pattern string) ([]string, error) {
	dir, rest := splitGlob(filepath.ToSlash(pattern))
	options := []doublestar.GlobOption{doublestar.WithNoHidden()}
	if strings.Contains(rest, "**") {
		options = append(options, doublestar.WithFilesOnly(), doublestar.WithNoFollow())
	}
	matches, err := doublestar.Glob(os.DirFS(filepath.Clean(dir)), plainBraces.Replace(rest), options...)
	for i, match := range matches {
		matches[i] = filepath.Join(dir, match)
	}
	return matches, err
}

// plainBraces keeps braces as parts of a name.
var plainBraces = strings.NewReplacer("{", `\{`, "}", `\}`)

// splitGlob cuts a pattern after the last directory that has no wildcard.
func splitGlob(pattern string) (dir, rest string) {
	cut := strings.LastIndexByte(pattern[:strings.IndexAny(pattern, "*?[")], '/') + 1
	return pattern[:cut], pattern[cut:]
}

func matchGlob(pattern, name string) bool {
	ok, _ := doublestar.Match(plainBraces.Replace(pattern), name) // a bad pattern matches nothing
	return ok
}
