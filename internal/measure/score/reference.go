package score

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/threadmill/threadmill/internal/measure/truth"
	"github.com/threadmill/threadmill/internal/text/jsonl"
	"github.com/threadmill/threadmill/internal/text/urls"
)

// Files names what a run is compared with. Each may be empty.
type Files struct {
	Truth string
	// Fetches maps the name of another crawler to its list of URLs.
	Fetches map[string]string
	// Predictions maps the name of another extractor to its results, which are
	// in the truth format.
	Predictions map[string]string
	// Match is the word F1 at which two posts match, or 0 for DefaultMatch.
	Match float64
}

// Check reports a mistake in the request, without opening a file.
func (f Files) Check() error {
	if !(0 <= f.Match && f.Match <= 1) {
		return fmt.Errorf("the word F1 at which posts match must be above 0 and at most 1, not %v", f.Match)
	}
	if len(f.Predictions) > 0 && f.Truth == "" {
		return errors.New("predictions can only be scored against a truth file")
	}
	for _, name := range slices.Concat(sortedKeys(f.Fetches), sortedKeys(f.Predictions)) {
		if name == "" || slices.Contains(Strategies, name) {
			return fmt.Errorf("the method name %q is empty or taken by a built-in method; choose another", name)
		}
	}
	return nil
}

// A Reference is the content of Files, held in memory. A nil Reference is empty.
type Reference struct {
	truth       labelsBySite
	predictions map[string]labelsBySite
	fetches     map[string]map[string][]string // by method, then site
	match       float64
	digest      string
}

type labelsBySite map[string][]truth.Label

// Load reads the files. An error in one names the file and the line.
func Load(files Files) (*Reference, error) {
	if err := files.Check(); err != nil {
		return nil, err
	}
	r := &Reference{match: files.Match, predictions: map[string]labelsBySite{}, fetches: map[string]map[string][]string{}}
	var err error
	if files.Truth != "" {
		if r.truth, err = readLabels(files.Truth); err != nil {
			return nil, err
		}
	}
	for _, name := range sortedKeys(files.Predictions) {
		if r.predictions[name], err = readLabels(files.Predictions[name]); err != nil {
			return nil, err
		}
	}
	for _, name := range sortedKeys(files.Fetches) {
		if r.fetches[name], err = readFetches(files.Fetches[name]); err != nil {
			return nil, err
		}
	}
	hash := sha256.New()
	if r.Match() != DefaultMatch {
		fmt.Fprintln(hash, r.match)
	}
	if err := json.NewEncoder(hash).Encode([]any{r.truth, r.predictions, r.fetches}); err != nil {
		return nil, err
	}
	r.digest = hex.EncodeToString(hash.Sum(nil)[:12])
	return r, nil
}

// Match returns the word F1 at which two posts match.
func (r *Reference) Match() float64 { return cmp.Or(r.match, DefaultMatch) }

// Digest changes when the content of a file, the name of a method or Match does.
func (r *Reference) Digest() string {
	if r == nil {
		return ""
	}
	return r.digest
}

// HasTruth reports whether a truth file was given.
func (r *Reference) HasTruth() bool { return r != nil && r.truth != nil }

// Labels returns the truth about a site's pages, which the caller must not change.
func (r *Reference) Labels(site string) []truth.Label {
	if r == nil {
		return nil
	}
	return r.truth[site]
}

func readLabels(path string) (labelsBySite, error) {
	labels, err := truth.Read(path)
	bySite := labelsBySite{}
	for _, label := range labels {
		site := urls.Site(label.URL)
		bySite[site] = append(bySite[site], label)
	}
	return bySite, err
}

// readFetches reads one URL a line. A line that starts with # is a comment.
func readFetches(path string) (map[string][]string, error) {
	bySite := map[string][]string{}
	for line, err := range jsonl.Text(path) {
		if err != nil {
			return nil, err
		}
		if strings.HasPrefix(line.Value, "#") {
			continue
		}
		if scheme, _, _ := strings.Cut(strings.ToLower(line.Value), "://"); scheme != "http" && scheme != "https" {
			return nil, fmt.Errorf("%s:%d: %.80q is not an http or https URL; give one URL a line", path, line.Number, line.Value)
		}
		site := urls.Site(line.Value)
		bySite[site] = append(bySite[site], line.Value)
	}
	if len(bySite) == 0 {
		return nil, fmt.Errorf("%s: the file holds no URLs", path)
	}
	return bySite, nil
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
