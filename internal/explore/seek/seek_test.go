package seek

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/threadmill/threadmill/internal/output/table"
	"github.com/threadmill/threadmill/internal/output/table/tabletest"
)

func open(t *testing.T, dir string) *Folder {
	t.Helper()
	f, err := Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestThread(t *testing.T) {
	f := open(t, tabletest.Sample(t))
	for _, c := range []struct {
		site, id string
		posts    int64
	}{
		{tabletest.Kites, "t0", 0}, {tabletest.Kites, "t1", 2}, {tabletest.Kites, "t2", tabletest.LongThread},
		{tabletest.Kites, "t3", 0}, {tabletest.Tea, "t3", 3}, {"absent.example", "t1", 0},
	} {
		if r, err := f.Thread(f.Posts, c.site, c.id); err != nil || r.Len() != c.posts {
			t.Errorf("%s %s has the rows %v, %v; want %d", c.site, c.id, r, err, c.posts)
		}
	}
}

func TestRowsAcrossPagesAndParts(t *testing.T) {
	const perPart = 3000
	dir := tabletest.Empty(t)
	for part := range 3 {
		var posts []table.Post
		for i := part * perPart; i < (part+1)*perPart; i++ {
			id := fmt.Sprint(i)
			posts = append(posts, table.Post{PostID: id, Text: strings.Repeat(id, 50), Links: strings.Fields(strings.Repeat(id+" ", i%40))})
		}
		tabletest.Add(t, dir, table.Posts, posts...)
		tabletest.Add(t, dir, table.Posts)
	}
	f := open(t, dir)
	for _, want := range []Range{{0, 0}, {0, 9000}, {1, 1 + nearby}, {2999, 3001}, {4000, 8500}, {9000, 9000}} {
		got, err := equalRange(f.Posts, Range{0, 9000}, func(p table.Post) int {
			row, _ := strconv.ParseInt(p.PostID, 10, 64)
			return int(min(row-want.Start, 0) + max(row-want.End+1, 0))
		})
		if err != nil || got != want {
			t.Errorf("found the rows %v, %v; want %v", got, err, want)
		}
	}
	if picked, err := Pick[table.Post](f.Posts, []int64{8000, 5, 7}); err != nil || picked[0].PostID+picked[1].PostID+picked[2].PostID != "800057" {
		t.Errorf("picked %.60v, %v", picked, err)
	}
	for _, r := range []Range{{0, 1}, {2500, 6100}, {8999, 9000}, {4000, 4000}} {
		posts, err := Collect[table.Post](f.Posts, r)
		if err != nil || int64(len(posts)) != r.Len() {
			t.Fatalf("%v: %d rows, %v", r, len(posts), err)
		}
		for i, post := range posts {
			row := int(r.Start) + i
			if id := fmt.Sprint(row); post.PostID != id || !strings.HasPrefix(post.Text, id) || len(post.Links) != row%40 {
				t.Fatalf("row %d is %+v", row, post)
			}
		}
	}
}

func TestDamagedPartIsNamed(t *testing.T) {
	dir := tabletest.Sample(t)
	parts, _ := table.Parts(dir, table.Posts.Name)
	if err := os.Truncate(parts[0], 100); err != nil {
		t.Fatal(err)
	}
	if _, err := Open(dir); err == nil || !strings.Contains(err.Error(), parts[0]) {
		t.Errorf("error %v does not name %s", err, parts[0])
	}
}
