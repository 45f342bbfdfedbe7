package prose

import (
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/threadmill/threadmill/internal/page/hints"
	"github.com/threadmill/threadmill/tree"
)

// A quote that opens on a click is hidden, or has the class names of a control.
// Its passage must be told from the toggle that opens it.

// holdsPassage reports an element that has a quote in it, or the words of the quote being read.
func (w *walker) holdsPassage(n tree.Node, class hints.Class) bool {
	own := w.unlinkedBytes(n, w.t.End(n))
	if own == 0 || class.Has(hints.Edited|hints.Advert) || w.t.Tag(n) == atom.Summary {
		return false
	}
	if w.quoting == 0 {
		return w.holdsQuote(n)
	}
	if w.Quotes[len(w.Quotes)-1].Text != "" && !class.Has(hints.Content) {
		return false // the passage had a box of its own
	}
	written := string(w.out.text)
	return w.t.IsBlock(n) && (written == "" || isAttribution(written, w.Lang)) &&
		(class.Has(hints.Content) || w.holdsQuote(n) && !class.Has(hints.Quote) || own > w.unlinkedBytes(w.t.End(n), w.t.End(w.passage)))
}

func (w *walker) holdsQuote(n tree.Node) bool {
	for in := n; in < w.t.End(n); in++ {
		if w.t.Tag(in) == atom.Blockquote {
			return true
		}
		// "quote-button" names no quote.
		if w.t.IsBlock(in) {
			if class := hints.Of(w.t, in); class.Has(hints.Quote) && (!class.Has(hints.Control) || w.unlinkedBytes(in, w.t.End(in)) >= echoSample) {
				return true
			}
		}
	}
	return false
}

// unlinkedBytes measures the text outside links and buttons in a range.
func (w *walker) unlinkedBytes(start, end tree.Node) int {
	size := 0
	for n := start; n < end; n++ {
		if tag := w.t.Tag(n); tag == atom.A || tag == atom.Button || tag == atom.Label || hints.IsMute(w.t, n) {
			n = w.t.End(n) - 1
		} else {
			size += len(strings.TrimSpace(w.t.Data(n)))
		}
	}
	return size
}

// isToggle reports what a reader clicks to open a quote, unless it names the source.
func (w *walker) isToggle(n tree.Node) bool {
	switch w.t.Tag(n) {
	case atom.Summary:
		return w.holdsQuote(w.t.Parent(n)) && !isAttribution(w.t.Text(n), w.Lang) && !w.hasPosted(strings.TrimSuffix(w.t.Text(n), ":"))
	case atom.A:
		href, next := w.t.Attr(n, "href"), w.nextElement(n)
		leadsNowhere := href == "" || href == "#" || strings.HasPrefix(href, "javascript:")
		return leadsNowhere && (w.quoting > 0 || next != tree.None && w.holdsQuote(next)) && !isAttribution(w.t.Text(n), w.Lang) && !w.hasPosted(w.t.Text(n))
	}
	return false
}
