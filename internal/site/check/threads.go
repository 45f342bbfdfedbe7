package check

import (
	"strconv"
	"strings"
	"time"

	"github.com/threadmill/threadmill/internal/output/table"
	"github.com/threadmill/threadmill/internal/page/mail"
	"github.com/threadmill/threadmill/internal/site/fact"
)

// A threadTally counts what only whole threads show.
type threadTally struct {
	// byOffset counts the threads that differ from their listed replies, if those
	// include the opening post (0) or not (1). exact counts those that fit.
	byOffset [2]counter
	exact    [2]int
	// listNone counts the threads that list no reply.
	listNone int

	authors, dates, subjects, endings map[string]*counter
	edges                             edges
	threads                           int
	counters                          [kinds]counter
}

// minEndingBytes is longer than "Thanks" and most sign-offs.
const minEndingBytes = 24

// AddThread takes one of a sample of the forum's threads, with its posts in order.
func (t *Tally) AddThread(thread *table.Thread, posts []table.Post) {
	if len(posts) == 0 {
		return
	}
	s := &t.threads
	if s.authors == nil {
		s.authors, s.dates, s.subjects, s.endings = map[string]*counter{}, map[string]*counter{}, map[string]*counter{}, map[string]*counter{}
		s.edges = edges{}
	}
	url := posts[0].PageURL
	s.threads++
	s.countReplies(thread, url)
	s.counters[conflated].note(hasRivalFirstPages(posts), url)
	if len(posts) == 1 && thread.Title != "" {
		count(s.subjects, fact.Fold(thread.Title), url)
	}
	for i := range posts {
		p := &posts[i]
		s.counters[unsigned].note(p.Author == "", p.PageURL)
		s.counters[undated].note(p.PostedAt == nil, p.PageURL)
		s.counters[withByline].note(repeatsByline(p) || repeatsTitle(p, thread.Title), p.PageURL)
		s.edges.add(p)
		count(s.authors, p.Author, p.PageURL)
		if p.PostedAt != nil {
			count(s.dates, strconv.FormatInt(*p.PostedAt, 10), p.PageURL)
			s.counters[misdated].note(isMisdated(p, &posts[max(i-1, 0)]), p.PageURL)
		}
		if at := strings.LastIndexByte(p.Text, '\n'); at > 0 && len(p.Text)-at > minEndingBytes {
			count(s.endings, p.Text[at:], p.PageURL)
		}
	}
}

func count(values map[string]*counter, value, url string) {
	if values[value] == nil {
		values[strings.Clone(value)] = new(counter)
	}
	values[value].note(true, url)
}

// farOff is the factor beyond which two counts are not of the same thing.
const farOff = 3

// countReplies allows a thread to have grown since its index was captured, and to have comments.
func (s *threadTally) countReplies(thread *table.Thread, url string) {
	if thread.RepliesListed == nil || thread.PagesFound == 0 || thread.PagesListed != thread.PagesFound {
		return
	}
	if *thread.RepliesListed > farOff*(thread.PostsFound+1) {
		return // more likely a count of views, taken for replies
	}
	if *thread.RepliesListed == 0 {
		s.listNone++
	}
	for offset := range s.byOffset {
		listed := *thread.RepliesListed + int64(offset)
		s.byOffset[offset].note(thread.PostsFound < listed || thread.PostsFound > farOff*(listed+1), url)
		if thread.PostsFound == listed {
			s.exact[offset]++
		}
	}
}

// countsOpening tells a count of posts from a lost opening post, which gives the
// same numbers, by the threads that list none: they would have no post.
func (t *Tally) countsOpening() bool {
	const minThreads, lead = 3, 4
	s := &t.threads
	return s.exact[0] >= minThreads && s.exact[0] > lead*s.exact[1] && s.listNone == 0 && t.counters[empty].share() <= rules[empty].limit/2
}

// hasRivalFirstPages reports two pages of one crawl that each gave several posts
// as page 1, over the same time. Later pages whose number is unknown follow one another.
func hasRivalFirstPages(posts []table.Post) bool {
	type period struct{ from, to int64 }
	periods, captured := map[string]period{}, posts[0].CapturedAt
	for _, p := range posts {
		if p.PageNumber != 1 || p.PostedAt == nil || captured != nil && p.CapturedAt != nil && p.CapturedAt.Sub(*captured).Abs() > fact.SameCrawl {
			continue
		}
		known, ok := periods[p.PageURL]
		if !ok {
			known = period{*p.PostedAt, *p.PostedAt}
		}
		periods[p.PageURL] = period{min(known.from, *p.PostedAt), max(known.to, *p.PostedAt)}
	}
	first := periods[posts[0].PageURL]
	for url, other := range periods {
		if url != posts[0].PageURL && other.from < other.to && other.from < first.to && first.from < other.to {
			return true
		}
	}
	return false
}

// repeatsByline looks at the start of the text alone, since people sign their posts.
func repeatsByline(p *table.Post) bool {
	const reach, minDateBytes = 160, 10
	start := p.Text[:min(len(p.Text), reach)]
	line, _, _ := strings.Cut(start, "\n")
	return p.Author != "" && strings.TrimSpace(line) == p.Author || len(p.PostedAtText) >= minDateBytes && strings.Contains(start, p.PostedAtText)
}

// isMisdated goes by the forum's ids, since replies may be sorted by votes or as a tree.
func isMisdated(p, previous *table.Post) bool {
	const slack = 36 * time.Hour // time zones, and dates without a time
	at := table.Time(*p.PostedAt)
	if p.CapturedAt != nil && at.Sub(*p.CapturedAt) > slack {
		return true
	}
	own, errOwn := strconv.ParseUint(p.NativePostID, 10, 64)
	before, errBefore := strconv.ParseUint(previous.NativePostID, 10, 64)
	isExact := func(p *table.Post) bool {
		return p.PostedAtPrecision != "week" && p.PostedAtPrecision != "month" && p.PostedAtPrecision != "year"
	}
	return errOwn == nil && errBefore == nil && own > before && previous.PostedAt != nil && isExact(p) && isExact(previous) &&
		table.Time(*previous.PostedAt).Sub(at) > slack
}

// fill adds the checks on threads to the counters.
func (s *threadTally) fill(counters *[kinds]counter, siteKind string, countsOpening bool) {
	for _, k := range []kind{conflated, misdated, unsigned, undated, withByline} {
		counters[k] = s.counters[k]
	}
	if counters[miscounted] = s.byOffset[1]; countsOpening {
		counters[miscounted] = s.byOffset[0]
	}
	posts := s.counters[unsigned].cases
	counters[fragmented], counters[withEnding] = recurring(s.subjects, 2, float64(s.threads)), recurring(s.endings, 3, posts)
	if siteKind == mail.Kind { // people sign their mail by hand
		counters[withEnding], counters[conflated] = counter{}, counter{}
	}
	// One fault gets one warning. A notice with a number in it recurs as a line only by chance.
	notices := s.edges.commonest(posts)
	if counters[withEnding].share() <= rules[withEnding].limit || notices.share() > max(2*counters[withEnding].share(), rules[withNotice].limit) {
		counters[withEnding], counters[withNotice] = counter{}, notices
	}
	// One author and one date may fill a thread or two, but not a forum.
	const minThreads = 5
	if s.threads >= minThreads && len(s.authors) == 1 {
		counters[unsigned] = recurring(s.authors, 2, posts)
	}
	if s.threads >= minThreads && len(s.dates) == 1 {
		counters[undated] = recurring(s.dates, 2, posts)
	}
	if siteKind == "imageboard" {
		counters[unsigned] = counter{}
	}
}

// recurring counts the cases whose value stands at least the given number of times.
func recurring(values map[string]*counter, least, cases float64) counter {
	sum := counter{cases: cases}
	for _, c := range values {
		if c.failed >= least {
			sum.add(0, int(c.failed), c.example)
		}
	}
	return sum
}
