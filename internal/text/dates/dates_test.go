package dates

import (
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/threadmill/threadmill/forum"
)

var captured = time.Date(2024, 5, 17, 10, 30, 0, 0, time.UTC)

func show(date *forum.Date) string {
	if date == nil {
		return "nil"
	}
	text := date.Time.Format(time.DateTime)
	if date.Precision != "second" {
		text = strings.TrimSuffix(text, ":00")
	}
	if date.Precision == "day" || date.Precision == "month" {
		text = strings.TrimSuffix(text, " 00:00")
	}
	if date.IsUTC {
		text += "Z"
	}
	return text + " " + date.Precision
}

func showAll(matches []Match) string {
	var shown []string
	for _, m := range matches {
		if m.Ambiguous() {
			shown = append(shown, show(m.Resolve(captured, DayFirst))+" or "+show(m.Resolve(captured, MonthFirst)))
		} else {
			shown = append(shown, show(m.Resolve(captured, Unknown)))
		}
	}
	return strings.Join(shown, "; ")
}

type example struct{ lang, text, want string }

func readExamples(tb testing.TB, path string) []example {
	tb.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	var examples []example
	for line := range strings.Lines(string(data)) {
		if fields := strings.Split(line, " |"); !strings.HasPrefix(line, "#") {
			examples = append(examples, example{fields[0], strings.TrimSpace(fields[1]), strings.TrimSpace(fields[2])})
		}
	}
	return examples
}

func TestForms(t *testing.T) {
	for _, e := range append(readExamples(t, "testdata/forms.txt"), readExamples(t, "testdata/cldr.txt")...) {
		if got := showAll(Find(e.text, e.lang)); got != e.want {
			t.Errorf("Find(%q, %q) = %q, want %q", e.text, e.lang, got, e.want)
		}
	}
}

func TestSpan(t *testing.T) {
	text := "by ann\u00a0» Mon\u00a0Jan 02, 2017 3:04 pm · 3 likes"
	m := Find(text, "en")[0]
	if got, want := text[m.Start:m.End], "Mon\u00a0Jan 02, 2017 3:04 pm"; got != want {
		t.Errorf("span %q, want %q", got, want)
	}
}

func TestFromAttr(t *testing.T) {
	for value, want := range map[string]string{
		"1549463291":                "2019-02-06 14:28:11Z second",
		"1549463291000":             "2019-02-06 14:28:11Z second",
		"20190206T142811Z":          "2019-02-06 14:28:11Z second",
		" 2019-02-06T14:28:11+0100": "2019-02-06 13:28:11Z second",
		"Posted on Feb 6, 2019":     "2019-02-06 day",
		"123456789":                 "",
		"":                          "",
		"Photographs of the great storm of Feb 6, 2019": "",
	} {
		got := ""
		if m, ok := FromAttr(value, "en"); ok {
			got = showAll([]Match{m})
		}
		if got != want {
			t.Errorf("FromAttr(%q) = %q, want %q", value, got, want)
		}
	}
}

func TestOrder(t *testing.T) {
	for text, want := range map[string]Order{"25/03/2020": DayFirst, "03-25-2020": MonthFirst, "03/04/2020": Unknown, "2020-03-25": Unknown} {
		if got := Find(text, "")[0].Evidence(); got != want {
			t.Errorf("%s proves %q, want %q", text, got, want)
		}
	}
	m := Find("03/08/2024", "en")[0]
	if date := m.Resolve(captured, Unknown); date != nil {
		t.Errorf("an ambiguous date was guessed: %s", show(date))
	}
	if !m.After(captured, DayFirst) || m.After(captured, MonthFirst) {
		t.Error("3 August is after a capture in May, and 8 March is not")
	}
	for lang, want := range map[string]Order{"en": Unknown, "": Unknown, "de": DayFirst, "zh": MonthFirst} {
		if got := UsualOrder(lang); got != want {
			t.Errorf("UsualOrder(%q) = %q, want %q", lang, got, want)
		}
	}
}

func TestCaptureTime(t *testing.T) {
	for _, c := range []struct{ text, captured, want string }{
		{"yesterday", "0001-01-01 00:00:00", "nil"},
		{"Feb 6, 2019", "0001-01-01 00:00:00", "2019-02-06 day"},
		{"1 month ago", "2023-03-31 08:00:00", "2023-02-28 08:00Z month"},
		{"Today 11:50 PM", "2023-03-31 02:00:00", "2023-03-30 23:50 minute"},
		{"Feb 29", "2023-03-31 08:00:00", "2020-02-29 day"},
	} {
		at, err := time.Parse(time.DateTime, c.captured)
		if err != nil {
			t.Fatal(err)
		}
		if got := show(Find(c.text, "en")[0].Resolve(at, Unknown)); got != c.want {
			t.Errorf("%q at %s = %s, want %s", c.text, c.captured, got, c.want)
		}
	}
}

func TestEverySenseIsKnown(t *testing.T) {
	for key, w := range loadLexicon().words {
		for _, s := range w.senses {
			if s.kind == 0 || s.langs == 0 || len(key) >= maxPhraseBytes {
				t.Errorf("%q has the sense %+v", key, s)
			}
		}
	}
}

func FuzzFind(f *testing.F) {
	for _, e := range readExamples(f, "testdata/forms.txt") {
		f.Add(e.text, e.lang)
	}
	f.Fuzz(func(t *testing.T, text, lang string) {
		FromAttr(text, lang)
		end := 0
		for _, m := range Find(text, lang) {
			if m.Start < end || m.End <= m.Start || m.End > len(text) {
				t.Fatalf("span [%d, %d) after %d in %q", m.Start, m.End, end, text)
			}
			end = m.End
			for _, order := range []Order{DayFirst, MonthFirst} {
				date := m.Resolve(captured, order)
				if date == nil || date.Time.Year() > lastYear+1 || !m.HasYear && m.After(captured.Add(furthestEast), order) && !m.Relative {
					t.Fatalf("%q gives %s", text, show(date))
				}
			}
		}
	})
}

func BenchmarkFind(b *testing.B) {
	const byline = "by ann » Mon Jan 02, 2017 3:04 pm"
	for name, text := range map[string]string{"date": byline, "no-date": "Re: Chain slips in low gear"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				Find(text, "en")
			}
		})
	}
	b.Run("baseline-regexp-for-one-form", func(b *testing.B) {
		form := regexp.MustCompile(`(\w{3}) (\d\d?), (\d{4}) (\d\d?):(\d\d) ([ap]m)`)
		for b.Loop() {
			form.FindStringSubmatch(byline)
		}
	})
}

func BenchmarkLoad(b *testing.B) {
	for b.Loop() {
		parseLexicon()
	}
}
