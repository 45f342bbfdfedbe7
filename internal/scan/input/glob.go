package input

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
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
	for _, match := range matches {
		if _, err := os.Stat(match); err != nil {
			r.fail(match, err)
		} else if !r.stopped() && !r.excluded(match) {
			r.addPath(match)
		}
	}
}

// glob is filepath.Glob with "**" for any number of directories, and with no
// hidden files unless the pattern asks for them.
func glob(pattern string) ([]string, error) {
	dir, rest := splitGlob(filepath.ToSlash(pattern))
	if _, err := path.Match(rest, ""); err != nil {
		return nil, err
	}
	var matches []string
	if !strings.Contains(rest, "**") {
		matches, _ = filepath.Glob(pattern) // fails only on a bad pattern
	} else {
		// What cannot be entered has no matches, as in a shell.
		_ = fs.WalkDir(os.DirFS(filepath.Clean(dir)), ".", func(name string, d fs.DirEntry, err error) error {
			if err == nil && !d.IsDir() && matchGlob(rest, name) {
				matches = append(matches, filepath.Join(dir, name))
			}
			return nil
		})
	}
	return slices.DeleteFunc(matches, func(match string) bool {
		return strings.HasPrefix(filepath.Base(match), ".") && !strings.HasPrefix(path.Base(rest), ".")
	}), nil
}

// splitGlob cuts a pattern after the last directory that has no wildcard.
func splitGlob(pattern string) (dir, rest string) {
	cut := strings.LastIndexByte(pattern[:strings.IndexAny(pattern, "*?[")], '/') + 1
	return pattern[:cut], pattern[cut:]
}

func matchGlob(pattern, name string) bool {
	part, patternRest, patternGoesOn := strings.Cut(pattern, "/")
	first, nameRest, nameGoesOn := strings.Cut(name, "/")
	if part == "**" {
		return !patternGoesOn || matchGlob(patternRest, name) || nameGoesOn && matchGlob(pattern, nameRest)
	}
	ok, _ := path.Match(part, first) // a bad pattern matches nothing
	return ok && patternGoesOn == nameGoesOn && (!nameGoesOn || matchGlob(patternRest, nameRest))
}
