package report

import (
	"fmt"
	"strings"

	"github.com/threadmill/threadmill/forum"
)

// A Wrapper is a wrapper in words. The sites table has it as data.
type Wrapper []Rule

// A Rule is one line of a Wrapper.
type Rule struct {
	Name string `json:"name"`
	Path string `json:"path"`
}

func describeTemplates(templates []forum.Template) []Wrapper {
	wrappers := []Wrapper{}
	for _, t := range templates[:min(len(templates), maxNamed)] {
		posts := describeWrapper("posts", t.Posts)
		if t.DateOrder != "" {
			posts = append(posts, Rule{"date order", clip(t.DateOrder)})
		}
		wrappers = append(wrappers, posts)
		if t.Opening != nil {
			wrappers = append(wrappers, describeWrapper("opening post", *t.Opening))
		}
		if t.Comments != nil {
			wrappers = append(wrappers, describeWrapper("comments", *t.Comments))
		}
	}
	return wrappers
}

func describeWrapper(name string, w forum.Wrapper) Wrapper {
	record := w.Record
	if w.Has != "" {
		record += " (holding " + w.Has + ")"
	}
	if w.Span > 0 {
		record += fmt.Sprintf(" (and up to %d after it)", w.Span)
	}
	rules := Wrapper{{name, clip(record)}}
	for _, field := range w.Fields {
		path := strings.Join(field.Paths, " | ")
		if len(field.Without) > 0 {
			path += " (without " + strings.Join(field.Without, " | ") + ")"
		}
		rules = append(rules, Rule{clip(field.Name), clip(path)})
	}
	return rules
}
