package words

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/unicode/norm"
)

func TestListsCanBeMatched(t *testing.T) {
	for meaning, lists := range byMeaning() {
		if !slices.ContainsFunc(lists, func(l List) bool { return l.Language == "en" || l.Language == "any" }) {
			t.Errorf("%s.txt: %q is a meaning of neither en.txt nor any.txt", lists[0].Language, meaning)
		}
		group, _, _ := strings.Cut(meaning, ".")
		wantsASCII := group == "route" || group == "class" || group == "part" || group == "url" && meaning != "url.forum-stem"
		for _, list := range lists {
			for _, word := range list.Words() {
				if word != norm.NFC.String(strings.ToLower(word)) {
					t.Errorf("%s.txt: %s: %q is not in lower case and NFC", list.Language, meaning, word)
				}
				if wantsASCII && strings.ContainsFunc(word, func(r rune) bool { return r > '~' }) {
					t.Errorf("%s.txt: %s: %q is not in ASCII", list.Language, meaning, word)
				}
			}
		}
	}
	for _, name := range Of("language.charsets") {
		if _, err := htmlindex.Get(name); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestLoad(t *testing.T) {
	all, err := load(fstest.MapFS{
		"lists/eo.txt": {Data: []byte("\ufeff# Esperanto\r\n\r\nnext: sekva\r\nof: de\r\nnext:pli~nova de:\r\n")},
		"lists/la.txt": {Data: []byte("next: sequens")},
	})
	if next := all["next"]; err != nil || len(next) != 2 || next[1].Language != "la" || !slices.Equal(next[0].Words(), []string{"sekva", "pli nova", "de:"}) {
		t.Errorf("got %q, %v", all, err)
	}
	if _, err := load(fstest.MapFS{"lists/eo.txt": {Data: []byte("of: de\nnext sekva de:")}}); err == nil || !strings.Contains(err.Error(), "eo.txt:2") {
		t.Errorf("a line without a meaning gave %v", err)
	}
}

func TestSet(t *testing.T) {
	s := SetOf("url.user")
	if !s.Has("mitglied") || s.Has("Mitglied") || !s.HasFolded("MITGLIED") || s.HasFolded("mitglief") || s.Has("") {
		t.Error("the set does not hold exactly its words")
	}
}

func TestParts(t *testing.T) {
	for name, want := range map[string]bool{"crumb": true, "breadCrumbs": true, "rumba crumb": true, "nav": true, "rumb": false, "rumba": false, "": false} {
		if got := (Parts{"crumb", "nav"}).In(name); got != want {
			t.Errorf("In(%q) = %v", name, got)
		}
	}
}

// BenchmarkLoad shows what the lists add to each start of the program.
func BenchmarkLoad(b *testing.B) {
	for b.Loop() {
		if _, err := load(files); err != nil {
			b.Fatal(err)
		}
	}
}
