package search

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/blevesearch/bleve/v2"
	"github.com/blevesearch/bleve/v2/search/query"

	"github.com/threadmill/threadmill/internal/text/urls"
)

// A Request is a search as a user types it. Empty fields do not filter.
type Request struct {
	// Text has words that must all occur, "phrases", prefixes* and -exclusions.
	Text         string
	Site, Author string
	// Since and Until are a year, month or day, as in 2020-03. Both are included.
	Since, Until string
}

// A Query is a Request that makes sense.
type Query struct {
	wanted, excluded []clause
	site, author     string
	periods          []string // nil if any date will do
}

// A clause is a run of terms, or the beginning of one term.
type clause struct {
	terms            []string
	prefix, excluded bool
}

// minPrefix is the fewest letters before a star; fewer would match too much of
// the dictionary to be quick.
const minPrefix = 3

// Parse checks a request. Its errors are for the person who typed it.
func Parse(r Request) (*Query, error) {
	q := &Query{site: siteName(r.Site), author: tidyName(r.Author)}
	var err error
	if q.periods, err = r.periods(); err != nil {
		return nil, err
	}
	for _, c := range splitClauses(r.Text) {
		switch {
		case c.prefix && len([]rune(c.terms[0])) < minPrefix:
			return nil, fmt.Errorf("%s* is too short: a prefix needs %d letters", c.terms[0], minPrefix)
		case c.excluded:
			q.excluded = append(q.excluded, c)
		default:
			q.wanted = append(q.wanted, c)
		}
	}
	if len(q.wanted)+len(q.site)+len(q.author)+len(q.periods) == 0 {
		return nil, errors.New("nothing to search for: give a word, or a site, an author or a date")
	}
	return q, nil
}

// Ranked reports whether the query has words to rank posts by.
func (q *Query) Ranked() bool { return len(q.wanted) > 0 }

// compile takes the spellings that the query's author stands for.
func (q *Query) compile(authors []string) query.Query {
	all := bleve.NewBooleanQuery()
	for _, c := range q.wanted {
		all.AddMust(c.query())
	}
	for _, c := range q.excluded {
		all.AddMustNot(c.query())
	}
	if q.site != "" {
		all.AddMust(anyOf(siteField, q.site))
	}
	if q.author != "" {
		all.AddMust(anyOf(authorField, authors...))
	}
	if q.periods != nil {
		all.AddMust(anyOf(periodField, q.periods...))
	}
	return all
}

func isQuote(r rune) bool { return strings.ContainsRune(`"“”„«»`, r) }

func splitClauses(text string) []clause {
	var clauses []clause
	for text = strings.TrimSpace(text); text != ""; text = strings.TrimSpace(text) {
		var c clause
		text, c.excluded = strings.CutPrefix(text, "-")
		closes := unicode.IsSpace
		if inner := strings.TrimLeftFunc(text, isQuote); inner != text {
			text, closes = inner, isQuote
		}
		end := strings.IndexFunc(text, closes)
		if end < 0 {
			end = len(text)
		}
		for t := range terms(text[:end]) {
			c.terms = append(c.terms, t.text)
		}
		c.prefix = len(c.terms) == 1 && strings.HasSuffix(text[:end], "*")
		if len(c.terms) > 0 {
			clauses = append(clauses, c)
		}
		text = strings.TrimLeftFunc(text[end:], closes)
	}
	return clauses
}

func (c clause) query() query.Query {
	switch {
	case c.prefix:
		return &query.PrefixQuery{Prefix: c.terms[0], FieldVal: textField}
	case len(c.terms) > 1:
		return query.NewPhraseQuery(c.terms, textField)
	}
	return &query.TermQuery{Term: c.terms[0], FieldVal: textField}
}

// startsAt reports whether the clause matches the first of the terms.
func (c clause) startsAt(found []term) bool {
	if c.prefix {
		return strings.HasPrefix(found[0].text, c.terms[0])
	}
	return slices.EqualFunc(found[:min(len(found), len(c.terms))], c.terms, func(t term, text string) bool { return t.text == text })
}

// anyOf matches one of the terms, and adds nothing to the score.
func anyOf(field string, terms ...string) query.Query {
	either := bleve.NewDisjunctionQuery()
	for _, term := range terms {
		either.AddQuery(&query.TermQuery{Term: term, FieldVal: field, BoostVal: new(query.Boost(0))})
	}
	if len(terms) == 1 {
		return either.Disjuncts[0]
	}
	return either
}

// siteName takes a host or a URL.
func siteName(typed string) string {
	if typed = strings.TrimSpace(typed); typed == "" {
		return ""
	}
	address := typed
	if !strings.Contains(typed, "://") {
		address = "https://" + typed
	}
	return cmp.Or(urls.Site(address), typed)
}

func (r Request) periods() ([]string, error) {
	if strings.TrimSpace(r.Since+r.Until) == "" {
		return nil, nil
	}
	start, _, sinceErr := parsePeriod(r.Since, "1900")
	_, end, untilErr := parsePeriod(r.Until, "2099")
	if err := errors.Join(sinceErr, untilErr); err != nil {
		return nil, err
	}
	if !start.Before(end) {
		return nil, errors.New("the period ends before it begins")
	}
	return cover(start, end), nil
}

var periods = [...]struct {
	layout              string
	years, months, days int
}{{yearTerm, 1, 0, 0}, {monthTerm, 0, 1, 0}, {dayTerm, 0, 0, 1}}

// parsePeriod returns the times [start, end) of a year, a month or a day.
func parsePeriod(text, ifEmpty string) (start, end time.Time, err error) {
	if text = strings.TrimSpace(text); text == "" {
		text = ifEmpty
	}
	for _, p := range periods {
		if start, err := time.Parse(p.layout, strings.ReplaceAll(text, "/", "-")); err == nil {
			return start, start.AddDate(p.years, p.months, p.days), nil
		}
	}
	return start, end, fmt.Errorf("%q is no date: write 2020, 2020-03 or 2020-03-25", text)
}

// cover returns the fewest years, months and days that make up [start, end).
func cover(start, end time.Time) []string {
	var covering []string
	for start.Before(end) {
		for _, p := range periods {
			term, next := start.Format(p.layout), start.AddDate(p.years, p.months, p.days)
			if begins := start.AddDate(0, 0, -1).Format(p.layout) != term; begins && !next.After(end) {
				covering, start = append(covering, term), next
				break
			}
		}
	}
	return covering
}
