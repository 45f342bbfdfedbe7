package examples

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const sampleTuples = "family=Abel | given=ida\nfamily=Novak | given=tom\n"

func readSample(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", "v1", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// The samples were written by the first release. Never write them anew.
func TestVersion1FilesStillOpen(t *testing.T) {
	page := parse(readSample(t, "page.html"))
	for _, class := range All() {
		saved := readSample(t, class.Name+".json")
		for _, data := range []string{saved, "\ufeff" + strings.ReplaceAll(saved, "\n", "\r\n")} {
			w, err := Unmarshal([]byte(data))
			if err != nil {
				t.Fatalf("%s: %v", class.Name, err)
			}
			if got := printTuples(w, page); got != sampleTuples {
				t.Errorf("%s gives\n%s", class.Name, got)
			}
		}
	}
}

func TestBadFilesAreRefused(t *testing.T) {
	for _, c := range []struct{ class, old, new, want string }{
		{"t", `"version": 1`, `"version": 2, "fields": 7`, "format version 2, and this release reads up to 1"},
		{"t", `"version": 1,`, ``, `"version" or "wrapper" is missing`},
		{"t", `"version": 1`, `"version": "1"`, `"version" cannot be a JSON string`},
		{"t", `threadmill-wrapper`, `other`, "not a wrapper file"},
		{"t", `"class": "t",`, `"class": "t"`, "line 5"},
		{"t", `"class": "t"`, `"class": "u"`, `unknown class "u"`},
		{"t", `"class": "t"`, `"class": "lr"`, `not one of class lr: unknown field "rules"`},
		{"t", `"child": 1`, `"child": 0`, `field "family"`},
		{"t", `"given"`, `"family"`, "listed twice"},
		{"t", `"given"`, `"_page"`, "uses that name"},
		{"lr", `"<b>"`, `""`, "a delimiter is empty"},
		{"lr", `"class": "lr"`, `"class": "hlrt"`, `"head" and "tail" must be set`},
		{"robust", `"record": "`, `"record": "?`, "layout 1: record"},
		{"robust", `"name": "given"`, `"name": "other"`, `field "other" is not listed`},
		{"robust", `"name": "given"`, `"name": "given", "take": "all"`, `"take" is "all"`},
	} {
		_, err := Unmarshal([]byte(strings.Replace(readSample(t, c.class+".json"), c.old, c.new, 1)))
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("with %s: error %v, want one with %q", c.new, err, c.want)
		}
	}
}

func FuzzLoad(f *testing.F) {
	for _, class := range All() {
		f.Add(readSample(f, class.Name+".json"))
	}
	f.Add(`{"format":"threadmill-wrapper","version":1,"class":"robust","fields":["a"],"wrapper":{"layouts":[{"record":"*","span":2,"fields":[
		{"name":"a","paths":["b"],"without":["i"],"without_lead":["i"],"take":"following","until":"line","after":"d","outer":true},
		{"name":"a","paths":["> *"],"attr":"href","absolute":true}]}]}}`)
	page := parse(readSample(f, "page.html"))
	f.Fuzz(func(t *testing.T, data string) {
		w, err := Unmarshal([]byte(data))
		if err != nil {
			return
		}
		saved, err := w.Marshal()
		if err != nil {
			t.Fatal(err)
		}
		again, err := Unmarshal(saved)
		if err != nil || printTuples(again, page) != printTuples(w, page) || again.String() != w.String() {
			t.Errorf("the wrapper changes when it is saved as\n%s(%v)", saved, err)
		}
	})
}
