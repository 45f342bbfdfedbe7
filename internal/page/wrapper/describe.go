package wrapper

import (
	"fmt"
	"strings"

	"github.com/threadmill/threadmill/forum"
)

// A Description is a wrapper in words: first its records, then their fields.
type Description []Rule

// A Rule is one line of a Description.
type Rule struct {
	Name string `json:"name"`
	Path string `json:"path"`
}

// Describe puts the wrappers of a model's templates in words.
func Describe(templates []forum.Template) []Description {
	all := []Description{}
	for _, t := range templates {
		posts := describe("posts", t.Posts)
		if t.DateOrder != "" {
			posts = append(posts, Rule{"date order", t.DateOrder})
		}
		all = append(all, posts)
		if t.Opening != nil {
			all = append(all, describe("opening post", *t.Opening))
		}
		if t.Comments != nil {
			all = append(all, describe("comments", *t.Comments))
		}
	}
	return all
}

func describe(name string, w forum.Wrapper) Description {
	record := w.Record
	if w.Has != "" {
		record += " (holding " + w.Has + ")"
	}
	if w.Span > 0 {
		record += fmt.Sprintf(" (and up to %d after it)", w.Span)
	}
	rules := Description{{name, record}}
	for _, field := range w.Fields {
		path := strings.Join(field.Paths, " | ")
		if len(field.Without) > 0 {
			path += " (without " + strings.Join(field.Without, " | ") + ")"
		}
		rules = append(rules, Rule{field.Name, path})
	}
	return rules
}
