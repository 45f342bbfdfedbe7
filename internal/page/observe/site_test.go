package observe

import (
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/tree"
)

const threadHTML = `<title>Oil - Spokes</title><p><a href="/talk/">Spokes</a> » <a href="/talk/list?b=2&visit=x">Chains</a> » Oil</p>
<div class="entry"><b class="who">ann</b> <i class="when">02/03/2020 10:00</i><div class="words">Which oil is best?</div></div>
<div class="entry"><b class="who">bo</b> <i class="when">04/03/2020 11:00</i><div class="words">See <a href="https://other.test/oil">this</a>.</div></div>`

func sampleFile(t testing.TB) string {
	data, err := os.ReadFile("testdata/model-v1.json")
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func sampleSite(t *testing.T) *Site {
	models, err := ParseModels("model.json", []byte(sampleFile(t)))
	if err != nil {
		t.Fatal(err)
	}
	site, err := New(models)
	if err != nil {
		t.Fatal(err)
	}
	return site
}

func read(site *Site, target string) forum.Page {
	return site.Page(tree.ParsePage("https://example.org"+target, threadHTML, time.Time{}, false))
}

// Later releases must pass this test unchanged: users keep models, and join tables on ids.
func TestVersion1ModelReadsAThread(t *testing.T) {
	page := read(sampleSite(t), "/talk/show?visit=x&n=7&at=40")
	if page.Type != forum.ThreadPage || page.Number != 3 || page.CanonicalURL != "https://example.org/talk/show?n=7&at=40" {
		t.Fatalf("got %+v", page)
	}
	want := forum.Thread{ID: "2ba599cf47b84723a2bdb839", URL: "https://example.org/talk/show?n=7", BoardID: page.Board.ID, Title: "Oil"}
	if *page.Thread != want || page.Board.Name != "Chains" {
		t.Errorf("got %+v in %+v, want %+v", page.Thread, page.Board, want)
	}
	if len(page.Posts) != 2 || page.Posts[0].Author != "ann" || page.Posts[0].PostedAt.Time.Month() != time.March {
		t.Errorf("got the posts %+v", page.Posts)
	}
	var kinds []forum.LinkKind
	for _, link := range page.Links {
		kinds = append(kinds, link.Kind)
	}
	if want := []forum.LinkKind{forum.EntryLink, forum.IndexLink, forum.OtherLink}; !reflect.DeepEqual(kinds, want) || page.Links[2].Internal {
		t.Errorf("got the links %+v", page.Links)
	}
}

func TestSameMarkupUnderOtherURLs(t *testing.T) {
	site := sampleSite(t)
	thread := read(site, "/talk/show?n=7").Thread.ID
	if page := read(site, "/talk/show?n=7&view=print"); !page.Echo || page.Thread.ID != thread {
		t.Errorf("a print view gives %+v", page)
	}
	if page := read(site, "/talk/search?q=oil"); page.Type != forum.OtherPage || len(page.Posts) > 0 {
		t.Errorf("search results give %+v", page)
	}
	if got, _ := site.Locate("https://example.org/talk/show?n=7&at=20", ""); got != thread {
		t.Errorf("Locate gives %q, want %q", got, thread)
	}
}

func TestModelFilesAsPeopleSaveThem(t *testing.T) {
	file := sampleFile(t)
	want, _ := ParseModels("", []byte(file))
	formatted, err := FormatModels(want)
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"BOM and CRLF": "\ufeff" + strings.ReplaceAll(file, "\n", "\r\n"),
		"a list":       "\n[" + file + "]",
		"one line":     strings.ReplaceAll(file, "\n", ""),
		"site as URL":  strings.Replace(file, `"example.org"`, `"https://WWW.Example.org/"`, 1),
		"formatted":    string(formatted),
	} {
		if got, err := ParseModels("", []byte(text)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestModelFileErrors(t *testing.T) {
	for _, c := range [][3]string{
		{`"version": 1,`, `"version": 2, "new": 1,`, "m.json:1: the model has format version 2"},
		{`"version": 1,`, ``, `m.json:1: "version" is missing`},
		{`"site": "example.org",`, ``, `"site" is missing`},
		{`"drop_params"`, `"drop_param"`, `m.json:12: unknown key "drop_param"`},
		{`["visit"]`, `"visit"`, "m.json:12: urls.drop_params must be a list"},
		{`b=\\d+`, `b=\d+`, `m.json:9: not valid JSON`},
		{`b=\\d+`, `b=(\\d+`, "urls.index_regexes[0]: error parsing regexp"},
		{`"step": 20`, `"step": 0`, "urls.paging[0]"},
		{`"/talk/",`, `"talk",`, "base_path"},
		{`"dmy"`, `"ydm"`, "date_order"},
		{`"author"`, `"writer"`, `"writer"`},
	} {
		_, err := ParseModels("m.json", []byte(strings.Replace(sampleFile(t), c[0], c[1], 1)))
		if err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("with %s: got %v, want %s", c[1], err, c[2])
		}
	}
	if _, err := ParseModels("m.json", []byte(" \n")); err == nil {
		t.Error("an empty file gave no error")
	}
}

// FuzzModels checks that a file is either refused by name, or gives models that
// can read a page and be saved again.
func FuzzModels(f *testing.F) {
	f.Add(sampleFile(f))
	f.Add(`[{"version":1,"site":"a"},{"version":1,"site":"example.org","urls":{"thread_regexes":[".*"]}}]`)
	f.Fuzz(func(t *testing.T, file string) {
		models, err := ParseModels("m.json", []byte(file))
		if err != nil {
			if !strings.HasPrefix(err.Error(), "m.json:") {
				t.Errorf("the error does not name the file: %v", err)
			}
			return
		}
		site, err := New(models)
		if err != nil {
			t.Fatal(err)
		}
		read(site, "/talk/show?n=7&at=40")
		saved, _ := FormatModels(models)
		if _, err := ParseModels("", saved); err != nil {
			t.Errorf("the saved models are refused: %v", err)
		}
	})
}
