package locate

import (
	"slices"
	"testing"
	"time"

	"github.com/threadmill/threadmill/tree"
)

func index(html string) *Index {
	return NewIndex(tree.ParsePage("https://example.org/", html, time.Time{}, false))
}

func TestEverySpotReadsBackItsValue(t *testing.T) {
	const page = `<div>by <b>Ann&nbsp;Lee</b>, on 3 May<br>caf&eacute; &amp; bar</div>
		<div><q>quoted</q> own <q>again</q>words</div><a title = 'see caf&eacute; &amp; bar now' href=/u/7>x</a><script>Ann Lee</script>`
	x := index(page)
	for value, sources := range map[string][]string{
		"Ann Lee":                 {"Ann&nbsp;Lee"},
		"3 May":                   {"3 May"},
		"café & bar":              {"caf&eacute; &amp; bar"},
		"Lee, on":                 {"Lee</b>, on"},
		"own words":               {""},
		"https://example.org/u/7": {""},
		"7":                       {"7"},
		"wor":                     nil,
		"quote":                   nil,
	} {
		var got []string
		for _, s := range append(x.InText(value), x.InAttributes(value)...) {
			if text := s.Text(x.Page); text != value {
				t.Errorf("%q: %+v reads %q", value, *s, text)
			}
			if s.Lift == 0 {
				got = append(got, page[s.From:s.To])
			}
		}
		if got = slices.Compact(got); !slices.Equal(got, sources) {
			t.Errorf("%q stands at %q, want %q", value, got, sources)
		}
	}
}

func TestNumbersAreNeverMatchedLoosely(t *testing.T) {
	if spots := index("<p>15</p>").InText("1.5"); len(spots) > 0 {
		t.Errorf("1.5 is found in 15")
	}
}

func TestPlacePrefersTheSpotInTheSameRecord(t *testing.T) {
	x := index(`<p><u>ann</u><u>bo</u></p><ul><li><b>ann</b><i>first</i><li><b>bo</b><i>second</i><li><b>ann</b><i>third</i></ul>`)
	var examples []Example
	for _, values := range [][]string{{"ann", "third"}, {"bo", "second"}, {"ann", "first"}} {
		examples = append(examples, Example{x.Page, values, [][]*Spot{x.InText(values[0]), x.InText(values[1])}})
	}
	for i, spots := range Place(examples).Spots {
		if name, text := spots[0].Node, spots[1].Node; x.Page.NextSibling(name) != text {
			t.Errorf("tuple %d is placed at %s and %s", i, x.Page.OuterHTML(name), x.Page.OuterHTML(text))
		}
	}
}

func TestCommonEndsKeepCharactersWhole(t *testing.T) {
	if prefix, suffix := CommonPrefix("aé", "aè"), CommonSuffix("éa", "ĩa"); prefix != "a" || suffix != "a" {
		t.Errorf("prefix %q, suffix %q", prefix, suffix)
	}
}
