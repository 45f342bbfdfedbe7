package byline

import (
	"fmt"
	"strings"
	"testing"

	"github.com/threadmill/threadmill/tree"
)

func TestStamps(t *testing.T) {
	roles := [...]string{"posted", "joined", "edited", "latest"}
	for _, c := range [][2]string{
		{`<p>2 April 2012, <b>15:10</b></p>`, "posted p 2 April 2012, 15:10"},
		{`<p>by ann <a title="2012-04-02 15:10">3 days</a> ago</p>`, "posted a 3 days ago"},
		{`<dl><dt>Joined</dt><dd>Mar 2009</dd></dl>`, "joined dd Mar 2009"},
		{`<p>Зарегистрирован: 2012-09-27</p>`, "joined p 2012-09-27"},
		{`<p>2 April 2012. Last edited 3 April 2012</p>`, "posted p 2 April 2012; edited p 3 April 2012"},
		{`<p>Beitrag von ann am 02.04.2012 bearbeitet</p>`, "edited p 02.04.2012"},
		{`<p>Last post: 2 April 2012</p>`, "latest p 2 April 2012"},
		{`<p><a href="/t">Joined a club at last</a> 2 April 2012</p>`, "posted p 2 April 2012"},
		{`<p>` + strings.Repeat("long words ", 40) + `2 April 2012</p>`, ""},
	} {
		html := tree.Parse(c[0])
		var got []string
		for _, stamp := range Stamps(html, "", tree.Root, tree.Node(html.Len()), nil) {
			got = append(got, fmt.Sprint(roles[stamp.Role], " ", html.Name(stamp.Node), " ", stamp.Text))
		}
		if strings.Join(got, "; ") != c[1] {
			t.Errorf("%s: got %q, want %q", c[0], got, c[1])
		}
	}
}

func TestNameIn(t *testing.T) {
	for _, c := range [][2]string{
		{"ann", "ann"},
		{"Jan von Berg", "Jan von Berg"},
		{"posted_pete", "posted_pete"},
		{"Posted by ann lee on 2 April 2012", "ann lee"},
		{"by ann » Mon Apr 02, 2012 3:10 pm", "ann"},
		{"Quote from: ann on Apr 02, 2012, 03:10 PM", "ann"},
		{"ann hat geschrieben:", "ann"},
		{"2 April 2012", ""},
		{"Is this the right place to ask?", ""},
	} {
		if got := NameIn(c[0], ""); got != c[1] {
			t.Errorf("%q: got %q, want %q", c[0], got, c[1])
		}
	}
}
