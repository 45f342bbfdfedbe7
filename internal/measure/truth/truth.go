// Package truth defines the labels that results are scored against, reads them
// from a file, and says how alike two texts are.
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
	"github.com/threadmill/threadmill/internal/saved"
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
	SavedPage  ID          `json:"page"`
	SavedPosts []savedPost `json:"posts"`
}

// A savedPost tells a missing text from the empty one of a post that has only an image.
type savedPost struct {
	Post
	SavedText *string `json:"text"`
}

func (l *savedLabel) normalize() (err error) {
	if l.Page, err = strconv.Atoi(cmp.Or(string(l.SavedPage), "0")); err != nil || l.Page < 0 {
		return fmt.Errorf(`"page" is %q; it must be a whole number, from 1`, l.SavedPage)
	}
	l.URL, l.Type = saved.Original(strings.TrimSpace(l.URL)), forum.PageType(strings.ToLower(strings.TrimSpace(string(l.Type))))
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
	if l.SavedPosts != nil {
		l.Posts = make([]Post, len(l.SavedPosts))
	}
	for i, post := range l.SavedPosts {
		date, ok := normalDate(post.Date)
		if !ok {
			return fmt.Errorf(`post %d: "date" is %q; it must start with the year, like 2019-02-06T14:28`, i+1, post.Date)
		}
		if post.SavedText == nil {
			return fmt.Errorf(`post %d: "text" is missing; write "" for a post that has none`, i+1)
		}
		l.Posts[i] = post.Post
		l.Posts[i].Date, l.Posts[i].Text = date, *post.SavedText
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

// normalDate cuts a date to the minute, and moves one with a zone to UTC. Only
// the year may come first, since 01/02/2021 has two readings.
func normalDate(date string) (string, bool) {
	day, clock, _ := strings.Cut(strings.Replace(strings.TrimSpace(date), " ", "T", 1), "T")
	day = strings.NewReplacer("/", "-", ".", "-").Replace(day)
	if clock == "" {
		for layout, normal := range map[string]string{"": "", "2006-1-2": time.DateOnly, "2006-1": "2006-01", "2006": "2006"} {
			if moment, err := time.Parse(layout, day); err == nil {
				return moment.Format(normal), true
			}
		}
		return "", false
	}
	clock = strings.Replace(strings.ToUpper(strings.Join(strings.Fields(clock), "")), "UTC", "Z", 1)
	for _, layout := range []string{"15:04", "15:04:05", "3:04PM", "3:04:05PM"} {
		for _, zone := range []string{"", "Z07:00", "Z0700", "Z07"} {
			if moment, err := time.Parse("2006-1-2T"+layout+zone, day+"T"+clock); err == nil {
				return moment.UTC().Format(DateLayout), true
			}
		}
	}
	return "", false
}
