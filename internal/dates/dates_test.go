package dates

import (
	"os"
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
	for _, e := range readExamples(t, "testdata/forms.txt") {
		if got := showAll(Find(e.text, e.lang)); got != e.want {
			t.Errorf("Find(%q, %q) = %q, want %q", e.text, e.lang, got, e.want)
		}
	}
}
