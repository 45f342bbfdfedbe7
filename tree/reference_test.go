package tree

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"pgregory.net/rapid"
)

// A skeleton prints a tree without what the package comment lists as different:
// white space, comments and formatting elements.
type skeleton struct{ strings.Builder }

func (s *skeleton) text(data string) { s.WriteString(strings.Join(strings.Fields(data), "")) }

func (s *skeleton) element(name string, content func()) {
	if strings.Contains(" a b big code em font i nobr s small strike strong tt u ", " "+name+" ") {
		content()
		return
	}
	s.WriteString("\n<" + name + ">")
	content()
	s.WriteString("</" + name + ">")
}

func (s *skeleton) ours(t *Tree, parent Node) {
	for n := range t.Children(parent) {
		if t.IsText(n) {
			s.text(t.Data(n))
		} else {
			s.element(t.Name(n), func() { s.ours(t, n) })
		}
	}
}

func (s *skeleton) reference(parent *html.Node) {
	for n := range parent.ChildNodes() {
		switch n.Type {
		case html.TextNode:
			s.text(n.Data)
		case html.ElementNode:
			s.element(strings.ToLower(n.Data), func() { s.reference(n) })
		}
	}
}

func skeletons(page string) (got, want string, err error) {
	doc, err := html.ParseWithOptions(strings.NewReader(page), html.ParseOptionEnableScripting(false))
	if err != nil {
		return "", "", err
	}
	var ours, reference skeleton
	ours.ours(Parse(page), Root)
	reference.reference(doc)
	return ours.String(), reference.String(), nil
}

// Tables come only with a cell open, so that nothing is misplaced in them.
var sloppyPieces = strings.Fields(`text &amp; <div> </div> <p> </p> <span> </span> <ul> </ul> <li> </li> <dl> </dl> <dd> <dt> </dd>
	<h1> </h2> <br> </br> <hr> <img> <blockquote> </blockquote> <table><td> </table> <td> <tr><th> </td><td> </tr><td>
	<tbody><td> <button> </button> <x-y> </x-y> <!--c--> </body> <body> <textarea><p></textarea> <object> </object>`)

func TestSloppyMarkupAgreesWithReference(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pieces := rapid.SliceOfN(rapid.SampledFrom(sloppyPieces), 30, 60).Draw(t, "pieces")
		page := "<!DOCTYPE html><body>" + strings.Join(pieces, "")
		if got, want, err := skeletons(page); err != nil || got != want {
			t.Fatalf("%s\ngot %s\nwant %s (%v)", page, got, want, err)
		}
	})
}

func FuzzAttributesAgreeWithReference(f *testing.F) {
	f.Add(`a=1 B='&copy=2&lt' c="&#x41;&notit;&not" d/ =e`)
	f.Fuzz(func(t *testing.T, attrs string) {
		// The reference rewrites CR and NUL, and mishandles very short and very long numbers.
		if strings.ContainsAny(attrs, "\r\x00") || strings.Count(attrs, "&#") != strings.Count(attrs, "&#x41;") || len(attrs) > maxAttrsPerTag {
			t.Skip()
		}
		page := "<p " + attrs + ">"
		z, tr := html.NewTokenizer(strings.NewReader(page)), Parse(page)
		if z.Next() == html.ErrorToken {
			return
		}
		seen := map[string]bool{}
		for _, a := range z.Token().Attr {
			if got := tr.Attr(find(tr, "p"), a.Key); !seen[a.Key] && got != a.Val {
				t.Errorf("%s: %q is %q, want %q", page, a.Key, got, a.Val)
			}
			seen[a.Key] = true
		}
	})
}

func TestEveryKnownTagIsFound(t *testing.T) {
	for _, tag := range tags {
		if tag.atom == 0 || tag.atom == atom.Image || tag.traits&tablePart != 0 {
			continue
		}
		name := tag.atom.String()
		tr := Parse("<" + strings.ToUpper(name) + "><x" + name + ">")
		if n := find(tr, name); n == None || tr.Tag(n) != tag.atom {
			t.Errorf("<%s> is not recognised", name)
		}
		if n := find(tr, "x"+name); n != None && tr.Tag(n) != 0 {
			t.Errorf("<x%s> is taken for <%s>", name, tr.Tag(n))
		}
	}
}

// forumPage has about as many tags and attributes to the byte as real thread pages.
func forumPage(posts int) string {
	var b strings.Builder
	b.WriteString("<!DOCTYPE html><html lang=en><head><title>Topic</title><style>" + strings.Repeat(".post > .body { margin: 0 }\n", 10*posts) + "</style></head><body>\n")
	for i := range posts {
		fmt.Fprintf(&b, `<div id="p%[1]d" class="post has-profile bg2">
	<dl class="profile"><dt><a href="./member.php?mode=view&amp;u=%[1]d" class="username"><img src="/avatars/%[1]d.png" alt="Avatar"> user%[1]d</a></dt>
		<dd class="joined"><strong>Joined:</strong> 3 May 2019</dd></dl>
	<p class="byline"><a href="https://example.org/forum/topic.php?p=%[1]d#p%[1]d" title="Post">Re: Topic</a> &raquo; <time datetime="2020-01-02T03:04:05Z">2 Jan 2020</time></p>
	<div class="body">%[2]s<br>
%[2]s</div>
</div>
`, i, strings.Repeat("Some words that a member wrote. ", 5))
	}
	return b.String() + "</body></html>"
}

func BenchmarkParse(b *testing.B) {
	page := forumPage(100)
	run := func(name string, parse func()) {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(page)))
			b.ReportAllocs()
			for b.Loop() {
				parse()
			}
		})
	}
	run("tree", func() { Parse(page).Release() })
	run("x-net-html", func() {
		if _, err := html.Parse(strings.NewReader(page)); err != nil {
			b.Fatal(err)
		}
	})
}

// BenchmarkHostile shows that the rate holds when a page grows tenfold.
func BenchmarkHostile(b *testing.B) {
	for _, c := range [][2]string{
		{"open-divs", "<div>"},
		{"open-fonts", "<font size=1>x"},
		{"stray-end-tags", "<span><x-a></x-b></p></li></h1>"},
		{"open-textareas", "<textarea>"},
		{"overlaps", "<a href=x><div>x</a>"},
		{"script-comments", "<script><!--</script>"},
	} {
		for _, repeats := range []int{30_000, 300_000} {
			page := strings.Repeat(c[1], repeats)
			b.Run(fmt.Sprint(c[0], "/", repeats), func(b *testing.B) {
				b.SetBytes(int64(len(page)))
				for b.Loop() {
					Parse(page).Release()
				}
			})
		}
	}
}
