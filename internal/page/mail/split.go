package mail

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/threadmill/threadmill/internal/page/hints"
	"github.com/threadmill/threadmill/internal/page/post/byline"
	"github.com/threadmill/threadmill/internal/page/post/prose"
	"github.com/threadmill/threadmill/internal/text/dates"
	"github.com/threadmill/threadmill/internal/text/words"
)

// This file gives each line of a body its part in the message.

type part uint8

const (
	own part = iota
	quoted
	signed
	// dropped lines are attributions, footers and notes on attachments.
	dropped
)

// A textLine is a line of a body. A quoted one has lost its marks, which depth counts.
type textLine struct {
	line
	part part
	// source is the author that a quoted line is attributed to.
	source string
}

// A splitter holds the lines of one body.
type splitter struct {
	lines []textLine
	lang  string
	// attributed says that some quote names its source.
	attributed bool
}

func split(lines []line, lang string) *splitter {
	s := &splitter{lang: lang}
	indent := slices.MinFunc(lines, func(a, b line) int { return cmp.Compare(a.depth, b.depth) }).depth
	gap := false
	initials := map[string]bool{}
	for _, l := range withoutArmour(lines) {
		t := textLine{line: l}
		marks, text := cutMarks(l.text)
		if found := initialsNote.FindStringSubmatch(text); found != nil && marks > 0 {
			initials[found[1]], marks, text = true, 0, text[len(found[0]):]
			t.text = text
		} else if label, rest, isCited := strings.Cut(strings.TrimSpace(text), ">"); isCited && initials[label] {
			marks, text = marks+1, strings.TrimPrefix(rest, " ")
		}
		if t.depth += marks - indent; t.depth > 0 {
			t.part, t.text = quoted, text
		}
		if t.text == "" || isSwitch(&l) {
			gap = true
			continue
		}
		t.gap, gap = t.gap || gap, false
		s.lines = append(s.lines, t)
	}
	s.dropAttachments()
	s.dropFooters()
	s.quoteOriginal()
	s.attributeQuotes()
	s.keepPrompts()
	s.markSignature()
	return s
}

// initialsNote begins an attribution that says what will stand before each quote mark, as in "AL> text".
var initialsNote = regexp.MustCompile(`^"([^"]{1,20})" == `)

// withoutArmour leaves out the lines with which OpenPGP signs a text (RFC 4880, section 7).
func withoutArmour(lines []line) (kept []line) {
	isSigned, inSignature := false, false
	for i, l := range lines {
		switch {
		case l.text == "-----BEGIN PGP SIGNED MESSAGE-----":
			isSigned = true
		case l.text == "-----BEGIN PGP SIGNATURE-----", inSignature:
			inSignature = l.text != "-----END PGP SIGNATURE-----"
		case !isSigned:
			kept = append(kept, l)
		case !strings.HasPrefix(l.text, "Hash: ") || !strings.HasPrefix(lines[i-1].text, "-----"):
			l.text = strings.TrimPrefix(l.text, "- ")
			kept = append(kept, l)
		}
	}
	return kept
}

// cutMarks counts the ">" at the start of a line. ">From" is how a mailbox escapes that word.
func cutMarks(text string) (marks int, rest string) {
	if strings.HasPrefix(text, ">From ") {
		return 0, text
	}
	rest = text
	for candidate := strings.TrimPrefix(rest, " "); strings.HasPrefix(candidate, ">"); candidate = strings.TrimPrefix(rest, " ") {
		marks, rest = marks+1, candidate[1:]
	}
	if marks == 0 {
		return 0, text
	}
	return marks, strings.TrimPrefix(rest, " ")
}

func (s *splitter) mark(start, end int, as part) {
	for i := start; i < end; i++ {
		s.lines[i].part = as
	}
}

var (
	attachmentPhrases = words.Of("mail.attachment")
	footerPhrases     = words.Of("mail.footer")
	originalPhrases   = words.Of("mail.original")
)

func saysAny(text string, phrases []string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

// isBanner reports a phrase between dashes or brackets.
func isBanner(text string, phrases []string) bool {
	text = strings.TrimSpace(text)
	return len(text) < 2*maxLabel && (strings.HasPrefix(text, "--") || strings.HasPrefix(text, "[")) && saysAny(text, phrases)
}

// dropAttachments drops what an archiver says in place of the other parts of a mail, and the source of one in HTML.
func (s *splitter) dropAttachments() {
	for i, l := range s.lines {
		switch {
		case l.part != own || !isBanner(l.text, attachmentPhrases):
		case i > 0 && (l.text[0] == '-' || i+1 < len(s.lines) && strings.Contains(l.text, "text/html") && s.lines[i+1].text[0] == '<'):
			s.mark(i, len(s.lines), dropped)
		default:
			s.lines[i].part = dropped
		}
	}
}

func isRule(text string) bool {
	text = strings.TrimSpace(text)
	return text == "-" || text == "--" || len(text) >= len("---") && strings.Trim(text, "_-=*~+# ") == ""
}

// dropFooters drops the last lines under a rule, if they speak of the list.
func (s *splitter) dropFooters() {
	const maxFooterLines = 10
	end := len(s.lines)
	for end > 0 && s.lines[end-1].part == dropped {
		end--
	}
	speaks := false
	for i := end - 1; i > 0 && end-i <= maxFooterLines && s.lines[i].part == own; i-- {
		if speaks = speaks || saysAny(s.lines[i].text, footerPhrases); !isRule(s.lines[i].text) {
			continue
		}
		if speaks {
			s.mark(i, end, dropped)
			end, speaks = i, false
		} else if i < end-1 {
			return
		}
	}
}

// quoteOriginal quotes the message that some programs append under a banner or its headers, with no marks.
func (s *splitter) quoteOriginal() {
	for i := 1; i < len(s.lines); i++ {
		if s.lines[i].part != own {
			continue
		}
		start, hasBanner := i, isBanner(s.lines[i].text, originalPhrases)
		if hasBanner || isRule(s.lines[i].text) {
			start++
		}
		end, sender, seen := s.headersAt(start)
		if !hasBanner && seen&(from|date|subject) != from|date|subject || s.isPatch(end) {
			continue
		}
		s.mark(i, end, dropped)
		s.attributed = true
		isMarked := end < len(s.lines) && s.lines[end].part == quoted
		for ; end < len(s.lines) && (!isMarked || s.lines[end].part == quoted); end++ {
			if l := &s.lines[end]; l.part != dropped {
				l.part, l.source, l.depth = quoted, senderName(sender), max(l.depth, 1)
			}
		}
		return
	}
}

func (s *splitter) headersAt(start int) (end int, sender string, seen field) {
	for end = start; end < len(s.lines) && (end == start || !s.lines[end].gap); end++ {
		label, value, _ := cutLabel(s.lines[end].text)
		name := fieldNamed(label)
		if name == 0 && seen == 0 {
			break
		}
		if seen |= name; name == from {
			sender = value
		}
	}
	return end, sender, seen
}

// isPatch reports a diff from a line on: the headers above it are its author's own.
func (s *splitter) isPatch(start int) bool {
	return slices.ContainsFunc(s.lines[start:], func(l textLine) bool { return l.part == own && startsDiff(l.text) })
}

func startsDiff(text string) bool {
	return strings.HasPrefix(text, "diff -") || strings.HasPrefix(text, "--- a/") || strings.HasPrefix(text, "@@ -")
}

// attributeQuotes drops the line above a quote that names its source. The
// quotes that follow between the answers have the same source.
func (s *splitter) attributeQuotes() {
	source := ""
	for i := range s.lines {
		l := &s.lines[i]
		if l.part != quoted || l.source != "" {
			continue
		}
		if i == 0 || s.lines[i-1].part == own {
			start, text := s.attributionAbove(i)
			if text == "" && i+1 < len(s.lines) && s.lines[i+1].part == quoted && s.lines[i+1].depth == l.depth && s.isAttribution(l.text) {
				text, l.part = l.text, dropped
			}
			if s.mark(start, i, dropped); text != "" {
				source, s.attributed = s.sourceIn(text), true
			}
		}
		l.source = source
	}
}

// attributionAbove returns an attribution that ends before a line, and where it starts. A long one is wrapped.
func (s *splitter) attributionAbove(end int) (start int, text string) {
	if end == 0 {
		return end, ""
	}
	last := s.lines[end-1]
	if end > 1 && !last.gap && s.lines[end-2].part == own {
		first := s.lines[end-2].text
		const minWrapped = 40
		isBegun := s.hasDate(first) && !s.hasDate(last.text) || hasAddress(first) && !strings.Contains(strings.TrimSpace(last.text), " ")
		if joined := first + " " + last.text; isBegun && len(joined) > minWrapped && s.isAttribution(joined) {
			return end - 2, joined
		}
	}
	if s.isAttribution(last.text) {
		return end - 1, last.text
	}
	return end, ""
}

func (s *splitter) hasDate(text string) bool {
	return slices.ContainsFunc(dates.Find(text, s.lang), func(m dates.Match) bool { return !m.Relative && (m.HasYear || m.HasTime) })
}

// isAttribution knows "On 3 May 2020, ann wrote:" in any language by its date or
// its address. "Ann Lee wrote:" needs the verb and a name: "As the manual says:" has none.
func (s *splitter) isAttribution(text string) bool {
	if text = strings.TrimSpace(text); len(text) > 4*maxLabel {
		return false
	}
	hasVerb, hasColon := hints.In(text).Has(hints.SaysWrote|hints.SaysQuote), strings.HasSuffix(text, ":") || strings.HasSuffix(text, "：")
	if s.hasDate(text) || hasAddress(text) {
		return hasColon || hasVerb && !strings.ContainsAny(text[len(text)-1:], "?!")
	}
	name := strings.Fields(s.sourceIn(text))
	return hasVerb && hasColon && (len(name) == 1 || len(name) > 1 && isCapitalised(name[len(name)-1])) && strings.Count(text, " ") <= len(name)+1
}

func isCapitalised(word string) bool {
	return strings.ContainsFunc(word, unicode.IsUpper) || !strings.ContainsFunc(word, unicode.IsLower)
}

// sourceIn returns the name in an attribution, which mostly follows its date.
func (s *splitter) sourceIn(text string) string {
	if start := strings.IndexByte(text, '<'); start >= 0 {
		_, rest, _ := strings.Cut(text[start:], ">")
		if strings.HasPrefix(rest, ", ") && strings.Count(rest, "<") == 1 {
			return s.sourceIn(rest[len(", "):]) // the first was the id of the message
		}
		text = text[:start] + rest
	}
	text = strings.Trim(strings.ReplaceAll(address.ReplaceAllString(text, ""), `"`, ""), " :：")
	if found := dates.Find(text, s.lang); len(found) > 0 {
		if name := byline.NameIn(strings.TrimLeft(text[found[len(found)-1].End:], " ,"), s.lang); name != "" {
			return name
		}
	}
	return byline.NameIn(text, s.lang)
}

// keepPrompts gives back the marked lines that are commands, in a message that attributes no quote.
func (s *splitter) keepPrompts() {
	for start := 0; start < len(s.lines) && !s.attributed; start++ {
		end := start
		for end < len(s.lines) && s.lines[end].part == quoted && prose.IsCommand(s.lines[end].text) {
			end++
		}
		isWholeRun := (start == 0 || s.lines[start-1].part != quoted) && (end == len(s.lines) || s.lines[end].part != quoted)
		for ; start < end; start++ {
			if l := &s.lines[start]; isWholeRun {
				l.part, l.text = own, strings.Repeat(">", l.depth)+" "+l.text
			}
		}
	}
}

// markSignature marks the lines from a "-- " to the end, or to a quote under them.
func (s *splitter) markSignature() {
	const maxSignatureLines = 20
	end := len(s.lines)
	for end > 0 && s.lines[end-1].part != own {
		end--
	}
	for i := end - 1; i > 0 && end-i <= maxSignatureLines && s.lines[i].part == own; i-- {
		if s.lines[i].text == "--" {
			s.lines[i].part = dropped
			s.mark(i+1, end, signed)
			end = i
		}
	}
}
