package merge

import (
	"bytes"
	"cmp"
	"encoding/json"
	"iter"
	"slices"
	"time"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/disk/extsort"
	"github.com/threadmill/threadmill/internal/output/table"
	"github.com/threadmill/threadmill/internal/site/fact"
)

// A Site merges the facts of one site.
type Site struct {
	Name   string
	Models []forum.Model
	// Verdicts, if set, has one for each model.
	Verdicts []Verdict
	// CutEnding, if set, moves an unmarked signature out of a post's text.
	CutEnding func(basePath string, post *forum.Post)
	// Status gives the archived HTTP status of a URL on the site, or 0.
	Status func(url string) (int, error)
	// Emit takes a pointer to a row of any table, valid only during the call.
	Emit func(row any) error
	// Counts gets a named count of everything that is dropped.
	Counts map[string]int64

	skipsLang    bool
	original     *fact.Fact // of the pages at hand
	forums       map[string]*forumTotals
	threadsFound map[string]int64 // by board id
}

// A Verdict is what the checks say of one forum.
type Verdict struct {
	Quality  *float64
	Warnings []string
	// Failed lets Quality cap the confidence of the posts.
	Failed bool
	// CountsOpening says that the replies which an index lists include the opening post.
	CountsOpening bool
}

// CountWarned names the count of forums with a warning.
const CountWarned = "forums_with_warnings"

// forumTotals is what the sites table says of one forum.
type forumTotals struct {
	Verdict
	basePath              string
	pages, threads, posts int64
	postsByLang           map[string]int64
	// questions counts the threads that are marked as a question, or have an accepted answer.
	questions int64
}

// kind takes a forum for one of questions and answers if a fifth of its threads are such.
func (t *forumTotals) kind(model forum.Model) string {
	switch {
	case model.Kind != "":
		return model.Kind
	case t.questions > 0 && 5*t.questions >= t.threads:
		return "qa"
	}
	return "forum"
}

// replies returns the replies that a listed count stands for.
func (t *forumTotals) replies(listed *int) *int {
	if listed != nil && t.CountsOpening {
		return new(max(*listed-1, 0))
	}
	return listed
}

// A subject collects the facts about one thread or board.
type subject interface {
	add(role byte, seen *fact.Fact)
	emit(s *Site) error
}

// Run emits the site's rows, given its facts in order.
func (s *Site) Run(facts iter.Seq2[extsort.Record, error]) error {
	if err := s.emitSubjects(facts); err != nil {
		return err
	}
	return s.emitForums()
}

// RunThreads emits the rows of the first threads alone, up to limit that have
// pages. It leaves out their language, which is slow to tell.
func (s *Site) RunThreads(facts *extsort.Sorter, limit int) error {
	s.skipsLang = true
	return s.emitSubjects(func(yield func(extsort.Record, error) bool) {
		var last []byte
		captured := false
		for r, err := range facts.From([]byte{aboutThread}) {
			if err == nil {
				end := 1 + bytes.IndexByte(r.Key[1:], 0)
				if !bytes.Equal(r.Key[:end], last) {
					if captured {
						limit--
					}
					if r.Key[0] != aboutThread || limit == 0 {
						return
					}
					last = append(last[:0], r.Key[:end]...)
				}
				captured = r.Key[end+1] != listed
			}
			if !yield(r, err) {
				return
			}
		}
	})
}

func (s *Site) emitSubjects(facts iter.Seq2[extsort.Record, error]) error {
	s.forums, s.threadsFound = map[string]*forumTotals{}, map[string]int64{}
	var current subject
	var currentName []byte
	var lists fact.Lists
	finish := func() error {
		if current == nil {
			return nil
		}
		return current.emit(s)
	}
	for r, err := range facts {
		if err != nil {
			return err
		}
		if r.Key[0] == aboutPage {
			if err := s.page(r.Value); err != nil {
				return err
			}
			continue
		}
		end := 1 + bytes.IndexByte(r.Key[1:], 0)
		if !bytes.Equal(r.Key[:end], currentName) {
			if err := finish(); err != nil {
				return err
			}
			currentName = append(currentName[:0], r.Key[:end]...)
			current, lists = newSubject(r.Key[0], string(r.Key[1:end])), fact.Lists{}
		}
		if r.Key[end+1] == sharedPosts {
			if err := lists.Add(r.Value); err != nil {
				return err
			}
			continue
		}
		seen, err := lists.Decode(r.Value)
		if err != nil {
			return err
		}
		current.add(r.Key[end+1], seen)
	}
	return finish()
}

func newSubject(about byte, id string) subject {
	if about == aboutThread {
		return &thread{id: id}
	}
	return &board{id: id}
}

func (s *Site) page(value []byte) error {
	seen, err := fact.Decode(value)
	if err != nil {
		return err
	}
	row := &table.Page{
		Site: s.Name, URL: seen.URL, CanonicalURL: seen.CanonicalURL, PageType: string(seen.Type),
		HTTPStatus: int32(seen.Status), PageNumber: int32(seen.Number),
		WARCFile: seen.File, WARCOffset: seen.Offset, CapturedAt: knownTime(seen.CapturedAt),
	}
	if seen.Thread != nil {
		row.ThreadID, row.BoardID = seen.Thread.ID, seen.Thread.BoardID
	}
	if seen.Board != nil {
		row.BoardID = seen.Board.ID
	}
	duplicate := s.original != nil && s.original.IsSamePage(seen)
	if duplicate {
		row.DuplicateOf = s.original.URL
		s.Counts["pages_duplicate"]++
	} else {
		s.original = seen
	}
	s.forum(seen.BasePath).pages++
	if err := s.Emit(row); err != nil {
		return err
	}
	if err := s.noteLosses(seen); err != nil || duplicate || seen.Type == forum.OtherPage {
		return err
	}
	return s.emitLinks(seen)
}

func (s *Site) noteLosses(seen *fact.Fact) error {
	if seen.NeedsJavaScript {
		s.Counts["pages_need_javascript"]++
	}
	if seen.Problem == "" {
		return nil
	}
	return s.Emit(&table.Error{WARCFile: seen.File, WARCOffset: &seen.Offset, URL: seen.URL, Stage: "extract", Message: seen.Problem})
}

func (s *Site) emitLinks(seen *fact.Fact) error {
	row := new(table.Link)
	for link, err := range seen.AllLinks {
		if err != nil {
			return err
		}
		status, err := s.Status(link.URL)
		if err != nil {
			return err
		}
		*row = table.Link{
			Site: s.Name, PageURL: seen.URL, URL: link.URL, Anchor: link.Anchor,
			Internal: link.Internal, Kind: string(link.Kind), HTTPStatus: int32(status),
		}
		if err := s.Emit(row); err != nil {
			return err
		}
	}
	return nil
}

func (s *Site) forum(basePath string) *forumTotals {
	if len(s.Models) == 1 {
		basePath = s.Models[0].BasePath
	}
	if s.forums[basePath] == nil {
		s.forums[basePath] = &forumTotals{basePath: basePath, postsByLang: map[string]int64{}}
		if i := slices.IndexFunc(s.Models, func(m forum.Model) bool { return m.BasePath == basePath }); i >= 0 && i < len(s.Verdicts) {
			s.forums[basePath].Verdict = s.Verdicts[i]
		}
	}
	return s.forums[basePath]
}

func (s *Site) emitForums() error {
	for _, model := range s.Models {
		var text bytes.Buffer
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(false) // people read and edit the regexes
		encoder.SetIndent("", "  ")
		if err := encoder.Encode(model); err != nil {
			return err
		}
		totals := s.forum(model.BasePath)
		if len(totals.Warnings) > 0 {
			s.Counts[CountWarned]++
		}
		err := s.Emit(&table.Site{
			Quality: totals.Quality, Warnings: totals.Warnings,
			Site: s.Name, BasePath: model.BasePath, Engine: model.Engine, Lang: cmp.Or(commonest(totals.postsByLang), model.Lang),
			EntryURL: model.URLs.Entry, IndexRegexes: model.URLs.Index, ThreadRegexes: model.URLs.Thread,
			FlipRegexes: model.URLs.Flip, DropParams: model.URLs.DropParams,
			Pages: totals.pages, Threads: totals.threads, Posts: totals.posts,
			Kind: totals.kind(model), Model: string(bytes.TrimSpace(text.Bytes())),
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func commonest(counts map[string]int64) (best string) {
	for name, n := range counts {
		if name != "" && (best == "" || n > counts[best] || n == counts[best] && name < best) {
			best = name
		}
	}
	return best
}

func knownTime(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	return &t
}

func micros(d *forum.Date) *int64 {
	if d == nil {
		return nil
	}
	return table.Micros(d.Time)
}

func precision(d *forum.Date) string {
	if d == nil {
		return ""
	}
	return d.Precision
}

func count(n *int) *int64 {
	if n == nil {
		return nil
	}
	return new(int64(*n))
}
