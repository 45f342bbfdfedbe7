// Package truth defines the labels that results are scored against, reads them
// from a file, and says how alike two texts are. It imports only forum and
// internal/text/jsonl.
package truth

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/text/jsonl"
)

// A Label says what one URL shows. It is one line of a truth file.
type Label struct {
	URL    string         `json:"url"`
	Type   forum.PageType `json:"type"`
	Board  ID             `json:"board,omitempty"`
	Thread ID             `json:"thread,omitempty"`
	Page   int            `json:"page,omitempty"`
	Title  string         `json:"title,omitempty"`
	// Variant marks a second URL for the same page.
	Variant bool `json:"variant,omitempty"`
	// Echo marks a page that repeats posts in another form, such as a print view.
	Echo    bool   `json:"echo,omitempty"`
	Posts   []Post `json:"posts,omitempty"`
	Threads []ID   `json:"threads,omitempty"`
}

// A Post is a labelled post. An empty field is unlabelled.
type Post struct {
	ID     ID     `json:"id,omitempty"`
	Author string `json:"author,omitempty"`
	// Date is ISO 8601, to the minute or to the day.
	Date   string   `json:"date,omitempty"`
	Text   string   `json:"text"`
	Quotes []string `json:"quotes,omitempty"`
}

// An ID is a forum's own id for a board, thread or post.
type ID string

// UnmarshalJSON takes a number too, which is how a database exports ids, and
// 12.0, which is how pandas does in a column with gaps.
func (id *ID) UnmarshalJSON(data []byte) error {
	switch first := data[0]; {
	case first == '"' || first == 'n':
		return json.Unmarshal(data, (*string)(id))
	case first == '-' || '0' <= first && first <= '9':
		*id = ID(strings.TrimSuffix(string(data), ".0"))
		return nil
	}
	return &json.UnmarshalTypeError{Value: "value of another kind", Type: reflect.TypeFor[string]()}
}

// DateLayout is the form of a post's date, in the notation of package time.
const DateLayout = "2006-01-02T15:04"

// Read returns the labels in a truth file, with their dates in the form of
// DateLayout or a prefix of it. An error names the file and the line.
func Read(path string) ([]Label, error) {
	var labels []Label
	for line, err := range jsonl.Read[savedLabel](path) {
		if err != nil {
			return nil, err
		}
		if err := line.Value.normalize(); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, line.Number, err)
		}
		labels = append(labels, line.Value.Label)
	}
	if len(labels) == 0 {
		return nil, fmt.Errorf("%s: the file holds no labels", path)
	}
	return labels, nil
}

// A savedLabel takes a page number in any form that an ID may have.
type savedLabel struct {
	Label
	SavedPage ID `json:"page"`
}

func (l *savedLabel) normalize() (err error) {
	if l.Page, err = strconv.Atoi(cmp.Or(string(l.SavedPage), "0")); err != nil || l.Page < 0 {
		return fmt.Errorf(`"page" is %q; it must be a whole number, from 1`, l.SavedPage)
	}
	l.URL, l.Type = strings.TrimSpace(l.URL), forum.PageType(strings.ToLower(strings.TrimSpace(string(l.Type))))
	if l.URL == "" {
		return errors.New(`"url" is missing`)
	}
	if err := checkURL(l.URL); err != nil {
		return err
	}
	switch l.Type {
	case forum.EntryPage, forum.IndexPage, forum.ThreadPage, forum.OtherPage:
	case "":
		return errors.New(`"type" is missing`)
	default:
		return fmt.Errorf(`"type" is %q; it must be entry, index, thread or other`, l.Type)
	}
	for i := range l.Posts {
		date, ok := normalDate(l.Posts[i].Date)
		if !ok {
			return fmt.Errorf(`post %d: "date" is %q; it must be like 2019-02-06T14:28`, i+1, l.Posts[i].Date)
		}
		l.Posts[i].Date = date
	}
	return nil
}

// checkURL returns an error unless the address is absolute. It is lenient
// otherwise, since archives hold many URLs that no standard allows.
func checkURL(address string) error {
	if parsed, err := url.Parse(address); err == nil && !parsed.IsAbs() {
		return fmt.Errorf("%q is not an absolute URL", address)
	}
	return nil
}

// normalDate cuts a date to the minute, and moves one with a zone to UTC.
func normalDate(date string) (string, bool) {
	if len(date) > len(time.DateOnly) && date[len(time.DateOnly)] == ' ' {
		date = date[:len(time.DateOnly)] + "T" + date[len(time.DateOnly)+1:]
	}
	for _, layout := range []string{DateLayout, DateLayout + ":05", DateLayout + "Z07:00", time.RFC3339, DateLayout + ":05Z0700", DateLayout + ":05Z07"} {
		if moment, err := time.Parse(layout, date); err == nil {
			return moment.UTC().Format(DateLayout), true
		}
	}
	for _, layout := range []string{"", time.DateOnly, "2006-01", "2006"} {
		if _, err := time.Parse(layout, date); err == nil {
			return date, true
		}
	}
	return "", false
}
