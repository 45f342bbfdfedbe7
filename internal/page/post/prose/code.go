package prose

import (
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/threadmill/threadmill/internal/page/hints"
	"github.com/threadmill/threadmill/tree"
)

// isCode reports an element whose text is code.
func isCode(t *tree.Tree, n tree.Node, class hints.Class) bool {
	if tag := t.Tag(n); tag == atom.Pre || tag == atom.Code {
		return true
	}
	return t.IsBlock(n) && (class&(hints.Code|hints.Quote) == hints.Code && !spoilerNames.In(t.Attr(n, "class")) || strings.Contains(t.Attr(n, "style"), "monospace"))
}

// isPlainPost reports a pre that is the whole post and has no sign of code: a
// mail, or a post that its author left unformatted.
func (w *walker) isPlainPost(n tree.Node, class hints.Class) bool {
	return w.t.Tag(n) == atom.Pre && len(w.out.text) == 0 && w.coding == 0 && w.t.NextSibling(n) == tree.None && !class.Has(hints.Code) && !w.holds(n, atom.Code)
}

// skipLineNumbers leaves out the numbers that a highlighter draws in a box of
// code. They count up, have elements to themselves, and either all stand in a
// gutter before the code or begin each of its lines.
func (w *walker) skipLineNumbers(box tree.Node) {
	t := w.t
	const maxSearches = 8 // of the whole body: nested boxes would each search it again
	if !startsWithDigit(t, box) || w.gutterSteps > maxSearches*int(t.End(t.Parent(w.body))-w.body) {
		return
	}
	var numbers []tree.Node
	count, last, codeEnd := 0, 0, tree.Node(0)
	if w.coding > 0 {
		codeEnd = t.End(box)
	}
	startsLine, hasCode, inGutter, everyLine := true, false, true, true
	for n := box; n < t.End(box); n++ {
		if w.gutterSteps++; !t.IsText(n) {
			startsLine = startsLine || t.Tag(n) == atom.Br || t.IsBlock(n) && t.Tag(n) != atom.Td
			if n >= codeEnd && isCode(t, n, hints.Of(t, n)) {
				codeEnd = t.End(n)
			}
			continue
		}
		text := t.Data(n)
		if first, size := countsUp(text); size > 0 && (startsLine || !hasCode) && (count == 0 || first == last+1) && t.Parent(n) != box {
			numbers, count, last = append(numbers, n), count+size, first+size-1
			inGutter, startsLine = inGutter && !hasCode, false
			continue
		}
		code := strings.TrimSpace(text)
		if code != "" {
			if count == 0 || n >= codeEnd {
				return
			}
			hasCode, everyLine = true, everyLine && !strings.Contains(code, "\n")
		}
		startsLine = strings.HasSuffix(strings.TrimRight(text, " \t"), "\n") || startsLine && code == ""
	}
	if !hasCode || !inGutter && !everyLine {
		return
	}
	// A lone number is a line's only in a cell or a block of its own.
	if count > 1 || last == 1 && (t.IsBlock(t.Parent(numbers[0])) || t.IsBlock(t.Parent(t.Parent(numbers[0]))) && t.NextSibling(t.Parent(numbers[0])) == tree.None) {
		w.skip(numbers...)
	}
}

// hasGutter reports a box whose first text is a line number that was left out.
func (w *walker) hasGutter(box tree.Node) bool {
	next, _ := slices.BinarySearch(w.without, box)
	return next < len(w.without) && w.without[next] < w.t.End(box) && w.t.IsText(w.without[next]) && startsWithDigit(w.t, box)
}

func startsWithDigit(t *tree.Tree, box tree.Node) bool {
	const reach = 10
	for n := box; n < min(t.End(box), box+reach); n++ {
		if text := strings.TrimSpace(t.Data(n)); text != "" {
			return text[0] >= '0' && text[0] <= '9'
		}
	}
	return false
}

// countsUp returns the first and the number of a text's numbers, if it has nothing else and they count up.
func countsUp(text string) (first, size int) {
	for field := range strings.FieldsSeq(text) {
		if field[0] < '0' || field[0] > '9' {
			return 0, 0
		}
		number, err := strconv.Atoi(strings.TrimRight(field, ".:"))
		if size == 0 {
			first = number
		}
		if err != nil || number != first+size {
			return 0, 0
		}
		size++
	}
	return first, size
}

// indentOf returns the white space with which a text begins a line of code that
// has an element to itself, or follows a break.
func (w *walker) indentOf(n tree.Node) string {
	text := w.t.Data(n)
	rest := strings.TrimLeft(text, " \t\u00a0")
	indent := text[:len(text)-len(rest)]
	switch {
	case indent == "" || indent == " " || indent == "\u00a0" || rest != "" && rest[0] < ' ':
		return ""
	case w.coding == 0 && (!strings.Contains(indent, "\u00a0") || !w.isInLineElement(n)):
		return ""
	}
	return codeSpaces.Replace(indent)
}

// isInLineElement reports a text in an item of a list, or in one of several boxes of one class.
func (w *walker) isInLineElement(n tree.Node) bool {
	for n > w.body && !w.t.IsBlock(n) {
		n = w.t.Parent(n)
	}
	before := w.t.PrevSibling(n)
	return n > w.body && (w.t.Tag(n) == atom.Li || w.t.Tag(w.t.Parent(n)) == atom.Li ||
		w.t.Tag(n) == atom.Div && before != tree.None && w.t.Tag(before) == atom.Div && w.t.HasAttr(n, "class"))
}

// skip leaves nodes out of the text.
func (w *walker) skip(nodes ...tree.Node) {
	w.without = slices.Concat(w.without, nodes)
	slices.Sort(w.without)
}

func (w *walker) isSkipped(n tree.Node) bool {
	_, found := slices.BinarySearch(w.without, n)
	return found
}
