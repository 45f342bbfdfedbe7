package fit

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/threadmill/threadmill/tree"
)

func TestAFolderNamedLikeAThreadRouteCanHoldAForum(t *testing.T) {
	const menu = `<a href="index.php">Home</a> <a href="search.php?q=1">Search</a> <a href="board.php?b=1">Clay</a> <a href="member.php?u=2">Ann</a>`
	for folder, want := range map[string][]string{"/d/": {"/d/"}, "/d/pottery/": {"/d/"}, "/d/12/": nil, "/pottery/": nil} {
		var pages []*tree.Page
		for n := range 5 {
			pages = append(pages, tree.ParsePage(fmt.Sprintf("http://kilns.test%sshow.php?t=%d", folder, n), menu, time.Time{}, false))
		}
		if got := findMounts(pages); !slices.Equal(got, want) {
			t.Errorf("pages in %s give the mounts %q, want %q", folder, got, want)
		}
	}
}
