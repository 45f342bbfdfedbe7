package prose

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/threadmill/threadmill/internal/text/words"
	"github.com/threadmill/threadmill/tree"
)

// A line that begins with ">" is mostly a quote. It may also be a reference to
// a post by its number, code, a command after its prompt, or an emoticon.

const quoteMarks = ">＞"

// isQuoted reports whether a line's mark makes it a quote.
func (w *walker) isQuoted(line string) bool {
	if w.namedParent && withoutColons(line) != line {
		return true
	}
	text := strings.TrimLeft(line, quoteMarks)
	if len(text) == len(line) || reference(line) != "" || strings.HasPrefix(line, ">>>/") ||
		slices.ContainsFunc(w.codeLines, func(code string) bool { return strings.HasPrefix(line, code) }) {
		return false
	}
	first, _ := utf8.DecodeRuneInString(text)
	return text == "" || unicode.IsSpace(first) || unicode.IsLetter(first) || strings.ContainsRune(`"'“„«「『[`, first) || slices.Contains(w.styledLines, line)
}

// isMarkedLine reports an inline element that begins with ">" and fills a line of
// the markup. A style sheet that we do not see keeps such lines apart.
func (w *walker) isMarkedLine(n tree.Node) bool {
	t, end := w.t, w.t.End(n)
	if end != n+2 || !t.IsText(n+1) || !strings.HasPrefix(t.Data(n+1), ">") || end >= t.End(t.Parent(n)) || !t.IsText(end) {
		return false
	}
	after, breaks := strings.CutPrefix(strings.TrimPrefix(t.Data(end), "\r"), "\n")
	return breaks && !strings.HasPrefix(after, " ") && (n-1 == t.Parent(n) || t.IsText(n-1) && strings.HasSuffix(t.Data(n-1), "\n"))
}

// withoutColons removes the ": " with which the oldest message boards quote a reply's parent.
func withoutColons(line string) string {
	for strings.HasPrefix(line, ": ") {
		line = line[len(": "):]
	}
	return line
}

// reference returns the number in a text that begins as ">>123" does, or "".
func reference(text string) string {
	rest, found := strings.CutPrefix(text, ">>")
	if !found {
		return ""
	}
	return rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789"))]
}

var commands = words.SetOf("text.command")

// isPrompt reports whether marked lines are what the author typed at a prompt.
func (w *walker) isPrompt(lines []string) bool {
	if lines[0] == "" || lines[0][0] >= utf8.RuneSelf || slices.ContainsFunc(w.styledLines, func(l string) bool { return strings.HasSuffix(l, lines[0]) }) {
		return false
	}
	for i, line := range lines {
		// After one command, a few plain words are another.
		if line != "" && !IsCommand(line) && (i == 0 || !isBareWords(line)) {
			return false
		}
	}
	return !w.wasPosted(lines[0], false)
}

func isBareWords(line string) bool {
	const maxWords = 3
	return strings.Count(line, " ") < maxWords && line == strings.ToLower(line) && !strings.ContainsAny(line, "?!,'") && !strings.HasSuffix(line, ".")
}

// IsCommand reports a short line that is no sentence, and names a program or has the signs of code.
func IsCommand(line string) bool {
	const maxWords = 12
	fields := strings.Fields(line)
	if len(fields) == 0 || len(fields) > maxWords || strings.ContainsAny(line[len(line)-1:], ".?!,") && !strings.HasSuffix(line, " .") {
		return false
	}
	isOption := func(field string) bool {
		name := strings.TrimLeft(field, "-")
		return name != field && name != "" && unicode.IsLetter(rune(name[0])) || field == "<-" || field == "=" || field == "|"
	}
	program := fields[0]
	if unicode.IsUpper(rune(program[0])) && strings.IndexByte(program, '-') < 0 {
		return strings.HasSuffix(line, ";") && program == strings.ToUpper(program) // SQL
	}
	return commands.Has(program) || strings.HasPrefix(program, "./") || strings.IndexAny(program, `(\=`) > 0 && !strings.Contains(program, "://") ||
		slices.ContainsFunc(fields[1:min(len(fields), 4)], isOption)
}

// withoutMarks drops the ">" of a quote that has one on every line.
func withoutMarks(text string) string {
	if !strings.HasPrefix(text, ">") || strings.Count(text, "\n>") < strings.Count(text, "\n") {
		return text
	}
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = strings.TrimLeft(line, quoteMarks+" ")
	}
	return strings.Join(lines, "\n")
}
