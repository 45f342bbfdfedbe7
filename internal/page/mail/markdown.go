package mail

import (
	"regexp"
	"slices"
	"strings"
)

// markdown writes the text with its quotes in place. A mail has no markup, so
// all of it is escaped; lines that are laid out by hand, and patches, are fenced.
func (s *splitter) markdown(resolve func(href string) string) string {
	var out strings.Builder
	for run := range s.runs {
		if part := run[0].part; part != own && part != quoted {
			continue
		}
		separator := ""
		for len(run) > 0 {
			marks := ""
			if run[0].part == quoted {
				marks = strings.Repeat("> ", run[0].depth)
			}
			if out.Len() > 0 {
				out.WriteString("\n" + separator + "\n")
			}
			size, isDiff := paragraph(run)
			out.WriteString(marks + strings.ReplaceAll(block(run[:size], isDiff, resolve), "\n", "\n"+marks))
			if run = run[size:]; marks != "" {
				separator = ">"
			}
		}
	}
	return out.String()
}

// paragraph returns how many lines the first paragraph has. A patch has all of its depth.
func paragraph(run []textLine) (size int, isDiff bool) {
	isDiff = startsDiff(run[0].text)
	for size = 1; size < len(run) && (run[0].part == own || run[size].depth == run[0].depth); size++ {
		if l := run[size]; isDiff && l.gap && !strings.ContainsAny(l.text[:1], " +-@\\") && !startsDiff(l.text) || !isDiff && (l.gap || startsDiff(l.text)) {
			break
		}
	}
	return size, isDiff
}

func isLaidOut(l textLine) bool {
	return strings.HasPrefix(l.text, "    ") || strings.Contains(l.text, "\t") || strings.Contains(strings.TrimSpace(l.text), "    ")
}

func block(lines []textLine, isDiff bool, resolve func(href string) string) string {
	if isDiff || slices.ContainsFunc(lines, isLaidOut) {
		text, fence, language := joined(lines), "```", ""
		for strings.Contains(text, fence) {
			fence += fence
		}
		if isDiff {
			language = "diff"
		}
		return fence + language + "\n" + text + "\n" + fence
	}
	// wrapped is the length from which a mail program, and not the author, ended a line.
	const wrapped = 55
	var text strings.Builder
	for i, l := range lines {
		if i > 0 && len(lines[i-1].text) < wrapped {
			text.WriteByte('\\')
		}
		if i > 0 {
			text.WriteByte('\n')
		}
		text.WriteString(inline(l, resolve))
	}
	return text.String()
}

var (
	inlineSigns = strings.NewReplacer(`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "<", `\<`, "&", `\&`, "~", `\~`, "|", `\|`, "$", `\$`)
	targetSigns = strings.NewReplacer("(", "%28", ")", "%29", "<", "%3C", ">", "%3E", " ", "%20", `\`, "%5C")
	blockSign   = regexp.MustCompile(`^(\d*)([.)](?: |$))|^()([#>+=-])`)
)

func inline(l textLine, resolve func(href string) string) string {
	var text strings.Builder
	rest := strings.TrimSpace(l.text)
	for _, link := range l.links {
		before, after, found := strings.Cut(rest, link.text)
		if to := resolve(link.href); found && to != "" && link.href[0] != '#' {
			if before = inlineSigns.Replace(before); strings.HasSuffix(before, "!") {
				before = before[:len(before)-1] + `\!`
			}
			text.WriteString(before + "[" + inlineSigns.Replace(link.text) + "](" + targetSigns.Replace(to) + ")")
			rest = after
		}
	}
	return blockSign.ReplaceAllString(text.String()+inlineSigns.Replace(rest), `$1$3\$2$4`)
}
