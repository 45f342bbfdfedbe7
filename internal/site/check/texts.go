package check

import (
	"strings"
	"unicode"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/output/table"
	"github.com/threadmill/threadmill/internal/site/fact"
)

// This file tells the software's words from people's: the first recur, but for their numbers.

// wording folds a text and drops its digits.
func wording(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			return -1
		}
		return r
	}, fact.Fold(text))
}

// phraseBytes is how many folded bytes are more than a greeting or thanks.
const phraseBytes = 32

// A phrase counts the posts that begin, or those that end, in the same words.
type phrase struct {
	counter
	author string
	// shared says that it is no one member's habit, nor a robot's.
	shared bool
}

// edges holds the phrases at the start and at the end of the posts.
type edges map[edge]*phrase

type edge struct {
	words string
	isEnd bool
}

func (e edges) add(p *table.Post) {
	const reach = 8 * phraseBytes
	n := min(len(p.Text), reach)
	start, end := wording(p.Text[:n]), wording(p.Text[len(p.Text)-n:])
	if len(start) < phraseBytes || len(end) < phraseBytes {
		return
	}
	for _, key := range []edge{{start[:phraseBytes], false}, {end[len(end)-phraseBytes:], true}} {
		if e[key] == nil {
			e[key] = &phrase{author: strings.Clone(p.Author)}
		}
		e[key].note(true, p.PageURL)
		e[key].shared = e[key].shared || p.Author != e[key].author
	}
}

// commonest counts the posts with the phrase that most share.
func (e edges) commonest(posts float64) counter {
	top := counter{cases: posts}
	for _, p := range e {
		if p.shared && (p.failed > top.failed || p.failed == top.failed && p.example < top.example) {
			top.failed, top.example = p.failed, p.example
		}
	}
	return top
}

// repeatsTitle reports a reply whose first line is the thread's title, after "Re:" or the like.
func repeatsTitle(p *table.Post, title string) bool {
	const maxPrefixBytes = 12
	line, _, hasMore := strings.Cut(p.Text, "\n")
	prefix, found := strings.CutSuffix(line, title)
	return hasMore && found && title != "" && len(prefix) <= maxPrefixBytes && p.Position > 1
}

// lineLeftOut returns the wording of the first line that a fresh reading has in
// a post's text, and the wrapper nowhere, or "".
func lineLeftOut(own, fresh *forum.Post) string {
	const minBytes = 16
	kept := own.Text + own.Signature
	for _, quote := range own.Quotes {
		kept += quote.Text
	}
	kept = wording(kept)
	for line := range strings.Lines(fresh.Text) {
		isByline := own.Author != "" && strings.Contains(line, own.Author) || own.PostedAtText != "" && strings.Contains(line, own.PostedAtText)
		if words := wording(line); len(words) >= minBytes && !isByline && !strings.Contains(kept, words) {
			return words
		}
	}
	return ""
}

// shortened counts the posts that lack a line of their own. One that recurs is a
// signature or a notice, which the wrapper is right to leave out.
func (t *Tally) shortened() counter {
	sum := counter{cases: t.counters[disputed].cases}
	for _, c := range t.leftOut {
		if c.failed == 1 {
			sum.add(0, 1, c.example)
		}
	}
	return sum
}
