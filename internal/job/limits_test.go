package job

import (
	"slices"
	"strings"
	"testing"

	"github.com/threadmill/threadmill/internal/measure/synth"
	"github.com/threadmill/threadmill/internal/output/table"
)

func TestAPagePastALimitHasARowInErrorsAndCostsNoOther(t *testing.T) {
	pages := leanPagesOf(plainForum("http://kilns.test", 6))
	thread := pages[slices.IndexFunc(pages, func(p synth.Page) bool { return len(p.Label.Posts) > 0 })]
	long := strings.Repeat("glaze ", 1000)
	for name, c := range map[string]struct{ query, old, flood, message string }{
		"title": {"", "<title>", long, "passes a limit"},
		"class": {"", `class="`, long, "passes a limit"},
		"base":  {"", "</title>", `<base href="/` + long + `/">` + strings.Repeat(`<a href="1">1</a>`, 2000), "passes a limit"},
		"URL":   {strings.Repeat("&p=0", 3000), "", "", "the limit is 8192"},
	} {
		t.Run(name, func(t *testing.T) {
			costly := thread
			costly.URL += "&copy=1" + c.query
			costly.HTML = strings.Replace(thread.HTML, c.old, c.old+c.flood, 1)
			o := over(t, writeWARC(t, append(slices.Clone(pages), costly)))
			if got, want := mustRun(t, o).Manifest.Rows["posts"], postsIn(pages); got != want {
				t.Errorf("%d posts, want %d", got, want)
			}
			if rows := rowsOf(t, table.Errors, o.Out); len(rows) != 1 || !strings.Contains(rows[0].Message, c.message) {
				t.Errorf("errors: %.500v", rows)
			}
		})
	}
}
