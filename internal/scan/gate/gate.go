// Package gate decides from a page's URL and raw bytes whether the page may
// belong to a forum, so that most pages of a crawl are never parsed.
//
// The evidence is data, in signs.txt and package words: each sign earns points
// by how often its phrases occur in the right kind of place, and a page passes on
// their sum. The URL may settle it. Otherwise a glance at a large page decides
// whether it is worth reading in full; a forum repeats its signs with every post,
// so some show in any even sample. A miss loses a forum's posts while a false pass
// only costs a parse, so doubt lets a page through.
package gate

import "fmt"

const (
	// passMark is the points that a page needs.
	passMark = 10
	// hopeMark is the points from the URL at which a page is read in full, with its
	// scripts, where an application may keep its posts.
	hopeMark = 3
	// glanceMark is the points that a glance must promise, counting each phrase in
	// the sample as glanceWeight of them.
	glanceMark, glanceWeight = 5, 3
)

// Pass reports whether the page may be a forum's thread or index page. The body
// may be in any charset.
func Pass(url string, body []byte) bool {
	t := examine(url, body)
	return t.total(1) >= passMark
}

// URLPoints returns what a URL alone earns, of the 10 points that a page needs.
func URLPoints(url string) int {
	t := tally{evidence: loadEvidence()}
	t.scanURL(url)
	return t.total(1)
}

// Signals lists the evidence on which Pass decides, for a person to read.
func Signals(url string, body []byte) []string {
	t := examine(url, body)
	var lines []string
	for i, s := range t.signs {
		if points := s.points(t.counts[i]); points != 0 {
			lines = append(lines, fmt.Sprintf("%+d %s (%s, such as %s)", points, s.name, s.describe(t.counts[i]), t.first[i].phrase))
		}
	}
	if t.allowance > 0 {
		lines = append(lines, fmt.Sprintf("%+d a short page", t.allowance))
	}
	return append(lines, fmt.Sprintf("%d points from %s; a page needs %d", t.total(1), t.basis, passMark))
}

// maxSigns lets a tally live on the stack.
const maxSigns = 48

// A tally counts the signs on one page.
type tally struct {
	*evidence
	basis     string // how much was read
	allowance int
	counts    [maxSigns]int
	first     [maxSigns]*needle
}

func examine(url string, body []byte) tally {
	t := tally{evidence: loadEvidence(), basis: "the URL alone"}
	t.scanURL(url)
	fromURL := t.total(1)
	if fromURL >= passMark {
		return t
	}
	body = narrow(body)
	var room [128]span
	spans := appendSpans(room[:0], body, fromURL >= hopeMark)
	size := 0
	for _, s := range spans {
		size += s.to - s.from
	}
	t.allowance = allowance(size)
	if glance := t; glance.glance(body, spans, size) {
		if glance.total(1) >= 2*passMark || fromURL < hopeMark && glance.total(glanceWeight) < glanceMark {
			glance.basis = "a sample of the page"
			return glance
		}
	}
	for _, s := range spans {
		t.scan(body, s.from, s.to)
	}
	t.basis = "the whole page"
	return t
}

// allowance is the points that a page gets for having little markup. Such a page
// has room for few signs, and costs little to parse in vain.
func allowance(size int) int {
	switch {
	case size < 6<<10:
		return 6
	case size < 12<<10:
		return 4
	case size < 24<<10:
		return 2
	}
	return 0
}

// A glance reads the start and the end of a page, where an engine signs its name,
// and even slices of the rest.
const (
	glanceHead, glanceTail = 3 << 10, 1 << 10
	glanceSlice            = 2 * blockSize
	glanceBudget           = 12 << 10 // bytes in all slices, if that is not too thin:
	thinnestGlance         = 10       // at least one byte in so many is read
)

// glance scans a sample of the spans, unless they are too short to be worth it.
func (t *tally) glance(body []byte, spans []span, size int) bool {
	if size < 2*(glanceHead+glanceBudget+glanceTail) {
		return false
	}
	period := min(size/glanceBudget, thinnestGlance) * glanceSlice
	// Places count the bytes of spans only.
	passed, from, to := 0, 0, glanceHead
	for _, s := range spans {
		end := passed + s.to - s.from
		for from < end {
			t.scan(body, s.from+max(from-passed, 0), s.from+min(to, end)-passed)
			if to > end || to == size {
				break
			}
			if from, to = to+period-glanceSlice, to+period; to > size-glanceTail {
				from, to = size-glanceTail, size
			}
		}
		passed = end
	}
	return true
}

func (t *tally) add(n *needle) {
	if t.counts[n.sign] == 0 {
		t.first[n.sign] = n
	}
	t.counts[n.sign]++
}

// total adds up the points, with each count multiplied by weight.
func (t *tally) total(weight int) int {
	total := t.allowance
	for i := range t.signs {
		total += t.signs[i].points(t.counts[i] * weight)
	}
	return total
}
