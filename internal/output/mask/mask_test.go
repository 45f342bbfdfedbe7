package mask

import (
	"encoding/json"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/threadmill/threadmill/internal/output/table"
)

var marked = regexp.MustCompile(`«(\w+):([^»]*)»`)

func cases(tb testing.TB, file string) (lines []string) {
	data, err := os.ReadFile("testdata/" + file)
	if err != nil {
		tb.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			lines = append(lines, line)
		}
	}
	return lines
}

func TestText(t *testing.T) {
	for _, line := range cases(t, "cases.txt") {
		if got, want := Text(marked.ReplaceAllString(line, "$2")), marked.ReplaceAllString(line, "[$1]"); got != want {
			t.Errorf("\n got %s\nwant %s", got, want)
		}
	}
}

func TestMarkdown(t *testing.T) {
	for text, want := range map[string]string{
		`[ann\_lee@example.org](mailto:ann_lee@example.org)`: `[[email]](mailto:[email])`,
		`\+44 20 7946 0958 or ann\[at\]example.org, a\_b`:    `[phone] or [email], a\_b`,
		"ann@example.org(work)":                              "[email] (work)",
		"a\n\n> 203.0.113.57: down, 203.0.113.58: up":        "a\n\n> [ip] : down, [ip]: up",
	} {
		if got := Markdown(text); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestNoRowKeepsAnAddress(t *testing.T) {
	const s, link = "by zelda@example.org", "https://b.test/?to=zelda%40example.org"
	rows := []any{
		&table.Post{ThreadTitle: s, Author: s, AuthorURL: link, AvatarURL: link, PostedAtText: s, Text: s, Signature: s, HTML: s, Markdown: s,
			Links: []string{link}, Quotes: []table.Quote{{Author: s, Text: s}}},
		&table.Thread{Title: s, Author: s}, &table.Board{Name: s}, &table.Flip{Name: s}, &table.Link{Kind: "other", URL: link, Anchor: s},
		&table.Site{Warnings: []string{s}}, &table.Error{Message: s},
	}
	before, _ := json.Marshal(rows)
	var masked []any
	take := Filter(func(row any) error {
		masked = append(masked, row)
		return nil
	})
	for _, row := range rows {
		if err := take(row); err != nil {
			t.Fatal(err)
		}
	}
	if text, _ := json.Marshal(masked); strings.Contains(string(text), "zelda") || strings.Count(string(text), emailMark) != strings.Count(string(before), "zelda")-1 {
		t.Errorf("not every address but that in html became a mark: %s", text)
	}
	if after, _ := json.Marshal(rows); string(after) != string(before) {
		t.Error("the caller's rows were changed")
	}
	if take(&struct{}{}) == nil {
		t.Error("a row of an unknown table passed")
	}
}

func FuzzText(f *testing.F) {
	for _, line := range cases(f, "cases.txt") {
		f.Add(marked.ReplaceAllString(line, "$2"))
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, got := range []string{Text(text), Markdown(text)} {
			if got != text && !strings.Contains(got, emailMark) && !strings.Contains(got, phoneMark) && !strings.Contains(got, ipMark) {
				t.Errorf("%q became %q, with no mark", text, got)
			}
		}
	})
}

func BenchmarkText(b *testing.B) {
	text := strings.Repeat("At 10:30 we flew 3 kites at the beach, and lost one that had cost 149.99 in the wind. ", 20) + "Write to ann@example.org."
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		Text(text)
	}
}
