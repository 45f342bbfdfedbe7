package cli

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/threadmill/threadmill/archive"
)

func TestLearnAndApply(t *testing.T) {
	t.Chdir(t.TempDir())
	staff := func(rows string) string { return "<html><body><ul>" + rows + "</ul></body></html>" }
	var warc bytes.Buffer
	for _, capture := range []archive.Capture{
		{URL: "https://example.org/staff", Status: 200, Body: []byte(staff("<li><b>Ruiz</b> <i>dee</i></li>"))},
		{URL: "https://example.org/gone", Status: 404, Body: []byte(staff("<li><b>Not</b> <i>found</i></li>"))},
	} {
		capture.Time, capture.Header = time.Unix(1e9, 0), map[string][]string{"Content-Type": {"text/html"}}
		if err := archive.NewWriter(&warc).Write(capture); err != nil {
			t.Fatal(err)
		}
	}
	for name, content := range map[string]string{
		"known.html":     staff("<li><b>Abel</b> <i>ida</i></li><li><b>Novak</b> <i>tom</i></li>"),
		"a.html":         "<meta charset=windows-1252>" + staff("<li><b>M\xfcller</b> <i>jo</i></li>"),
		"crawl.warc.gz":  warc.String(),
		"examples.jsonl": `{"page": "known.html", "tuples": [{"given": "ida", "family": "Abel"}]}`,
		"archived.jsonl": `{"page": "crawl.warc.gz", "url": "https://example.org/staff", "tuples": [{"given": "dee"}]}`,
	} {
		if err := os.WriteFile(name, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct {
		command string
		status  int
		want    string
	}{
		{"learn --examples examples.jsonl --out new/w.json", exitDone, "Tuples given: 1, found on the example pages: 2"},
		{"learn --examples archived.jsonl --class t --out t.json", exitDone, "given: ⟨html, body, ul, li, i, 1⟩"},
		{"learn --examples examples.jsonl --class t --out failed.json", exitFailed, `examples.jsonl:1: tuple 1, field "family": the best wrapper also gives "Novak"`},
		{"learn --examples examples.jsonl --class x --out w.json", exitUsage, "the classes are robust, t, lr"},
		{"learn --examples examples.jsonl --out ./examples.jsonl", exitUsage, "would overwrite"},
		{"learn --out w.json", exitUsage, "--examples"},
		{"apply --wrapper new/w.json a.html", exitDone, `{"family":"Müller","given":"jo","_page":"a.html"}`},
		{"apply --wrapper new/w.json --fields given --format csv crawl.warc.gz a.html", exitDone, "given,_page\ndee,https://example.org/staff\njo,a.html\n"},
		{"apply --wrapper new/w.json --format html a.html", exitDone, `<div data-field="family"><b>Müller</b></div>`},
		{"apply --wrapper new/w.json --site www.example.org crawl.warc.gz", exitDone, "Ruiz"},
		{"apply --wrapper new/w.json --site other.example crawl.warc.gz", exitDone, "no tuples. Pages read: 0"},
		{"run --out kept crawl.warc.gz", exitDone, ""},
		{"apply --wrapper new/w.json kept", exitFailed, "kept holds no pages"},
		{"apply --wrapper new/w.json missing.html a.html", exitPartial, "Müller"},
		{"apply --wrapper new/w.json missing.html", exitFailed, "missing.html"},
		{"apply --wrapper new/w.json --fields age a.html", exitUsage, "its fields are family, given"},
		{"apply --wrapper new/w.json --format xml a.html", exitUsage, "unknown format"},
		{"apply --wrapper new/w.json", exitUsage, "input"},
		{"apply --wrapper examples.jsonl a.html", exitFailed, "examples.jsonl: not a wrapper file"},
	} {
		var out strings.Builder
		status := execute(t.Context(), strings.Fields(c.command), nil, &out, &out)
		if status != c.status || !strings.Contains(out.String(), c.want) {
			t.Errorf("%s: status %d, want %d with %q in:\n%s", c.command, status, c.status, c.want, &out)
		}
	}
	if failed, _ := filepath.Glob("failed*"); failed != nil {
		t.Errorf("a failed learn left %v", failed)
	}
}
