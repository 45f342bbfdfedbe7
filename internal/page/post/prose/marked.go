package prose

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/threadmill/threadmill/internal/text/words"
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
	for _, line := range lines {
		if line != "" && !IsCommand(line) {
			return false
		}
	}
	return !w.wasPosted(lines[0], false)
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
