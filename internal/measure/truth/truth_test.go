package truth

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func read(t *testing.T, content string) ([]Label, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "truth.jsonl")
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	return Read(path)
}

func TestReadNormalizesIDsAndDates(t *testing.T) {
	for given, want := range map[string]string{
		"2019-02-06T14:28": "2019-02-06T14:28", "2019-02-06 14:28:59": "2019-02-06T14:28",
		"2019-02-06T14:28:00+02:00": "2019-02-06T12:28", "2019-02-06": "2019-02-06", "": "",
		"2021/03/14": "2021-03-14", "2021.3.4": "2021-03-04", "2021/3": "2021-03", " 2021/3/14 9:05 pm": "2021-03-14T21:05",
		"2021-03-14 09:05:00.250 +0100": "2021-03-14T08:05", "2021-03-14 09:05:00 UTC": "2021-03-14T09:05",
	} {
		labels, err := read(t, `{"type": "Thread ", "url": "http://a.test/", "board": null, "thread": 12.0, "page": "2", "posts": [{"text": "", "date": "`+given+`"}]}`)
		if err != nil || labels[0].Thread != "12" || labels[0].Page != 2 || labels[0].Posts[0].Date != want {
			t.Errorf("%q: got %+v, %v; want the date %q", given, labels, err, want)
		}
	}
}

func TestReadNamesTheLineAndTheFault(t *testing.T) {
	for line, want := range map[string]string{
		`{"page": "last"}`: `"page" is "last"`,
		`{"url": "http://a.test/", "type": "thread", "posts": [{"text": ""}, {"body": "hi"}]}`: `post 2: "text" is missing`,
		`{"url": "http://a.test/", "type": "thread", "posts": [{"date": "01/02/2021"}]}`:       "must start with the year",
		`{"type": "index"}`:                         `"url" is missing`,
		`{"url": "/a", "type": "index"}`:            "not an absolute URL",
		`{"url": "http://a.test/"}`:                 `"type" is missing`,
		`{"url": "http://a.test/", "type": "post"}`: "must be entry, index, thread or other",
		`{"url": "http://a.test/", "type": "thread", "posts": [{"date": "today"}]}`: `post 1: "date" is "today"`,
	} {
		_, err := read(t, "\n"+line)
		if err == nil || !strings.Contains(err.Error(), "truth.jsonl:2: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: error = %v, want line 2 and %q", line, err, want)
		}
	}
}

func TestWordF1(t *testing.T) {
	for _, c := range []struct {
		a, b string
		want float64
	}{{"Ｈello, World_1", "hello world 1", 1}, {"a a b c", "a b d e", 0.5}, {"水泵ok", "水 泵 OK", 1}, {"", "…", 1}, {"", "a", 0}} {
		if got := WordF1(c.a, c.b); got != c.want {
			t.Errorf("WordF1(%q, %q) = %v, want %v", c.a, c.b, got, c.want)
		}
	}
}
