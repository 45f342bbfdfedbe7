package markdown

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// styles are opened before a word, and closed once the next one lacks them.
type styles struct {
	wanted
	open     []Kind
	openLink string
}

type wanted struct {
	depth [Sub + 1]int16
	link  string
}

var (
	openers = [...]string{Spoiler: "||", Bold: "**", Italic: "*", Struck: "~~", Link: "[", Sup: "<sup>", Sub: "<sub>"}
	closers = [...]string{Spoiler: "||", Bold: "**", Italic: "*", Struck: "~~", Link: "]", Sup: "</sup>", Sub: "</sub>"}
)

func (r *renderer) setStyle(m *Mark) {
	switch {
	case m.Kind == Link && m.Closes:
		r.link = ""
	case m.Kind == Link:
		r.link = m.Value
	case m.Closes:
		r.depth[m.Kind]--
	default:
		r.depth[m.Kind]++
	}
}

func (r *renderer) wants(style Kind) bool {
	if style == Link {
		return r.link != ""
	}
	return r.depth[style] > 0 && (style != Spoiler || !r.inRow)
}

func (r *renderer) closeStyles(keep int) {
	for _, style := range slices.Backward(r.open[keep:]) {
		if r.out = append(r.out, closers[style]...); style == Link {
			r.destination(r.openLink)
		}
	}
	r.open = r.open[:keep]
}

// begin writes what must come before a word that starts with the rune.
func (r *renderer) begin(next rune) {
	r.breakLine()
	keep := 0
	for keep < len(r.open) && r.wants(r.open[keep]) && (r.open[keep] != Link || r.link == r.openLink) {
		keep++
	}
	closed := len(r.out)
	r.closeStyles(keep)
	opened := len(r.out)
	for style := Spoiler; style <= Sub; style++ {
		if r.wants(style) && !slices.Contains(r.open, style) {
			r.out, r.open = append(r.out, openers[style]...), append(r.open, style)
		}
	}
	gap := ""
	switch {
	case closed == r.lineStart:
	case r.inRow && r.due >= LineGap:
		gap = "<br>"
	case r.due > NoGap || closed < len(r.out) && !r.delimits(closed, opened, next):
		gap = " "
	case opened < len(r.out) && r.out[opened] == '[' && r.out[opened-1] == '!':
		r.out = slices.Insert(r.out, opened-1, '\\')
	}
	if gap != "" {
		r.out = slices.Insert(r.out, opened, []byte(gap)...)
	}
	r.due, r.openLink = NoGap, r.link
}

// delimits reports whether the delimiters that were just closed and opened work
// with no space between. CommonMark ignores one between a sign and a letter.
func (r *renderer) delimits(closed, opened int, next rune) bool {
	last, _ := utf8.DecodeLastRune(r.out[:closed])
	closing, opening := string(r.out[closed:opened]), string(r.out[opened:])
	ends, starts := strings.HasSuffix(closing, "*") || strings.HasSuffix(closing, "~"), strings.HasPrefix(opening, "*") || strings.HasPrefix(opening, "~")
	isSimple := func(delimiters string) bool { return strings.Trim(delimiters, delimiters[:1]) == "" }
	switch {
	case ends && starts:
		return false
	case ends:
		return opening != "" || isPunctuation(next) || isSimple(closing) && isAlphanumeric(last)
	case starts:
		// After a sign, one that comes before a sign could also close an outer style.
		return isSimple(opening) && isAlphanumeric(next) || (closing != "" || isPunctuation(last)) && !slices.Contains(r.open[:len(r.open)-1], Bold) && !slices.Contains(r.open[:len(r.open)-1], Italic)
	}
	return true
}

func isPunctuation(r rune) bool {
	return unicode.IsPunct(r) && r != '~' || r < utf8.RuneSelf && unicode.IsSymbol(r) && r != '~'
}

func isAlphanumeric(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r)
}

// text writes what the author typed.
func (r *renderer) text(text string) {
	for {
		before, tex, after, display := cutTeX(text)
		if r.lines(before); tex == "" {
			return
		}
		r.formula(tex, display)
		text = after
	}
}

func (r *renderer) lines(text string) {
	for text != "" {
		line, rest, ends := strings.Cut(text, "\n")
		words := strings.TrimLeftFunc(line, unicode.IsSpace)
		if indent := line[:len(line)-len(words)]; indent != "" {
			if r.gap(SpaceGap); r.due >= LineGap && strings.Trim(indent, " \t") == "" {
				r.indent = indent
			}
		}
		if trimmed := strings.TrimRightFunc(words, unicode.IsSpace); trimmed != "" {
			if r.words(trimmed); len(trimmed) < len(words) {
				r.gap(SpaceGap)
			}
		}
		switch {
		case ends && r.due >= LineGap:
			r.gap(ParagraphGap)
		case ends:
			r.gap(LineGap)
		}
		text = rest
	}
}

func (r *renderer) words(words string) {
	first, _ := utf8.DecodeRuneInString(words)
	r.begin(first)
	r.escape(words, r.link != "")
}

func (r *renderer) code(code string) {
	if r.begin('`'); len(r.out) > 0 && r.out[len(r.out)-1] == '`' {
		r.out = append(r.out, ' ')
	}
	ticks, pad := strings.Repeat("`", longestTicks(code)+1), ""
	if len(ticks) > 1 {
		pad = " "
	}
	r.out = append(r.out, ticks+pad+r.oneLine(code)+pad+ticks...)
}

func longestTicks(code string) int {
	longest, run := 0, 0
	for i := range len(code) {
		if run++; code[i] != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	return longest
}

var lineEnds = strings.NewReplacer("\n", " ", "\r", " ")

// oneLine fits code or TeX into a line, or into a cell.
func (r *renderer) oneLine(text string) string {
	if r.inRow {
		text = strings.ReplaceAll(text, "|", `\|`)
	}
	return lineEnds.Replace(text)
}

func (r *renderer) formula(tex string, display bool) {
	dollars := "$"
	if display {
		dollars = "$$"
	}
	if r.begin('$'); len(r.out) > 0 && r.out[len(r.out)-1] == '$' {
		r.out = append(r.out, ' ')
	}
	r.out = append(r.out, dollars+r.oneLine(inert(tex))+dollars...)
}

func (r *renderer) image(m *Mark) {
	r.gap(m.Gap)
	r.begin('!')
	r.out = append(r.out, "!["...)
	r.escape(m.Inner.Text, true)
	r.out = append(r.out, ']')
	r.destination(m.Value)
}

var inDestination = strings.NewReplacer(" ", "%20", "(", "%28", ")", "%29", "<", "%3C", ">", "%3E", `\`, "%5C", "|", "%7C", "`", "%60", `"`, "%22", "\t", "", "\n", "", "\r", "")

func (r *renderer) destination(url string) {
	r.out = append(append(append(r.out, '('), inDestination.Replace(url)...), ')')
}
