package examples

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/threadmill/threadmill/archive"
	"github.com/threadmill/threadmill/internal/saved"
	"github.com/threadmill/threadmill/internal/scan/input"
	"github.com/threadmill/threadmill/internal/text/jsonl"
	"github.com/threadmill/threadmill/tree"
)

// An Example is a page and tuples that it shows.
type Example struct {
	// Source says where the example was given, for messages: "examples.jsonl:3".
	Source string
	Page   *tree.Page
	// Tuples map field names to values. An empty value is an absent one.
	Tuples []map[string]string
}

// exampleLine is one line of an example file.
type exampleLine struct {
	Page   string                       `json:"page"`
	URL    string                       `json:"url"`
	Tuples []map[string]json.RawMessage `json:"tuples"`
}

// ReadExamples reads an example file and the pages that it names. Lines that
// name the same page make one example.
func ReadExamples(path string) ([]Example, error) {
	var examples []Example
	places := map[[2]string]int{}
	for line, err := range jsonl.Read[exampleLine](path) {
		if err != nil {
			return nil, err
		}
		source := fmt.Sprintf("%s:%d", path, line.Number)
		tuples, err := line.Value.tuples()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", source, err)
		}
		file := pagePath(filepath.Dir(path), line.Value.Page)
		if i, ok := places[[2]string{file, line.Value.URL}]; ok {
			examples[i].Source += fmt.Sprintf(",%d", line.Number)
			examples[i].Tuples = append(examples[i].Tuples, tuples...)
			continue
		}
		page, err := readPage(file, line.Value.URL)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", source, err)
		}
		places[[2]string{file, line.Value.URL}] = len(examples)
		examples = append(examples, Example{source, page, tuples})
	}
	if len(examples) == 0 {
		return nil, fmt.Errorf("%s: the file holds no examples", path)
	}
	return examples, nil
}

func (l exampleLine) tuples() ([]map[string]string, error) {
	if l.Page == "" {
		return nil, errors.New(`"page" is missing`)
	}
	if l.Tuples == nil {
		return nil, errors.New(`"tuples" is missing`)
	}
	tuples := make([]map[string]string, len(l.Tuples))
	for i, raw := range l.Tuples {
		tuples[i] = map[string]string{}
		for _, name := range slices.Sorted(maps.Keys(raw)) {
			value := string(raw[name]) // a number stays as it is written
			switch value[0] {
			case '"', 'n':
				if value = ""; json.Unmarshal(raw[name], &value) != nil {
					return nil, fmt.Errorf("tuple %d, field %q: not a valid string", i+1, name)
				}
			case '[', '{':
				return nil, fmt.Errorf("tuple %d, field %q: a value must be a string; give a tuple for each item of a list", i+1, name)
			}
			tuples[i][strings.TrimSpace(name)] = value
		}
	}
	return tuples, nil
}

// pagePath finds a page that was named relative to dir, perhaps on Windows.
func pagePath(dir, name string) string {
	if !filepath.IsAbs(name) {
		name = filepath.Join(dir, name)
	}
	if _, err := os.Stat(name); err != nil {
		return filepath.Clean(strings.ReplaceAll(name, `\`, "/"))
	}
	return filepath.Clean(name)
}

// readPage reads a saved page, to which url gives its address, or the page with
// that URL in an archive.
func readPage(path, url string) (*tree.Page, error) {
	file, err := os.Open(path) // which is no glob
	if err != nil {
		return nil, err
	}
	file.Close()
	ctx := context.Background()
	set, err := input.Resolve(ctx, input.Spec{Args: []string{path}})
	if err != nil {
		return nil, err
	}
	defer set.Close()
	if len(set.Sources) != 1 || set.Sources[0].Name != path {
		return nil, fmt.Errorf("%s is neither a saved page nor an archive", path)
	}
	var pages []*tree.Page
	for r, err := range set.Sources[0].Responses(ctx) {
		if errors.As(err, new(*archive.RecordError)) {
			continue // damage matters only if it hides the page, which is then reported
		}
		if err != nil {
			return nil, err
		}
		if url != "" && r.Resource && r.Offset == 0 {
			r.SetURL(url)
		}
		if !r.HTML || url != "" && r.URL != saved.Original(url) {
			continue
		}
		if pages = append(pages, tree.ParsePage(r.URL, r.Text(), r.CapturedAt, r.Truncated)); url != "" {
			break
		}
		if len(pages) > 1 {
			return nil, fmt.Errorf(`%s holds several pages; add "url" to say which one`, path)
		}
	}
	if len(pages) == 0 {
		return nil, errors.New(strings.TrimSpace(path + " holds no HTML page " + url))
	}
	return pages[0], nil
}
