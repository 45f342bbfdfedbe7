package live

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/job"
	"github.com/threadmill/threadmill/internal/measure/synth"
	"github.com/threadmill/threadmill/internal/output/table"
	"github.com/threadmill/threadmill/internal/scan/input"
)

func runJob(t *testing.T, files ...string) (dir string) {
	t.Helper()
	dir = filepath.Join(t.TempDir(), "out")
	if _, err := job.Run(t.Context(), job.Options{Out: dir, Input: input.Spec{Args: files}}); err != nil {
		t.Fatal(err)
	}
	return dir
}

func postsIn(t *testing.T, dir string) (posts []string) {
	t.Helper()
	for post, err := range table.Posts.Read(dir) {
		if err != nil {
			t.Fatal(err)
		}
		posts = append(posts, fmt.Sprint(post.PostID, post.Position, post.Text))
	}
	slices.Sort(posts)
	return posts
}

// again points the site at a new file, and forgets its requests.
func (s *site) again() (file string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.warc, s.requests = filepath.Join(s.t.TempDir(), "crawl.warc.gz"), nil
	return s.warc
}

// postCounts returns the number of posts in each thread.
func postCounts(f *synth.Forum) map[string]int {
	counts := map[string]int{}
	for page := range f.Pages() {
		if label := page.Label; label.Type == "thread" && !label.Variant && !label.Echo {
			counts[string(label.Thread)] += len(label.Posts)
		}
	}
	return counts
}

func TestSinceFetchesOnlyWhatChanged(t *testing.T) {
	for i, scheme := range []string{"query", "slug", "offset"} {
		t.Run(scheme, func(t *testing.T) {
			s := newSite(t, synth.Options{Seed: uint64(i), Threads: 20, Scheme: scheme, Layout: []string{"table", "divs", "opening"}[i]})
			s.crawl(Options{})
			old, before := s.warc, postCounts(s.forum)
			earlier := runJob(t, old)

			s.again()
			if counts := s.crawl(Options{Since: earlier}); counts.ThreadPages > 0 || counts.Fetches > 4 {
				t.Errorf("with nothing changed: %+v, %v", counts, s.log())
			}

			later := s.forum.Options
			later.Later = true
			s.forum = synth.New(later)
			changed := 0
			for thread, posts := range postCounts(s.forum) {
				if before[thread] != posts {
					changed++
				}
			}
			update := s.again()
			if counts := s.crawl(Options{Since: earlier}); counts.Threads != changed || changed == 0 {
				t.Errorf("%d threads changed: %+v", changed, counts)
			}
			whole := s.again()
			s.crawl(Options{})
			if got, want := postsIn(t, runJob(t, old, update)), postsIn(t, runJob(t, whole)); !slices.Equal(got, want) {
				t.Errorf("the old file and the update give %d posts, a new crawl %d", len(got), len(want))
			}
		})
	}
}

func TestSinceFillsGaps(t *testing.T) {
	s := smallSite(t)
	s.robots(200, "User-agent: *\nDisallow: "+s.threads()[3])
	s.crawl(Options{})
	earlier := runJob(t, s.warc)
	s.again()
	s.intercept = nil
	if counts := s.crawl(Options{Since: earlier}); counts.Threads != 1 || len(s.requestsFor(s.threads()[3])) != 1 {
		t.Errorf("%+v", counts)
	}
	if _, err := smallSite(t).try(t.Context(), Options{Since: earlier}); err == nil || !strings.Contains(err.Error(), "holds no forum of") {
		t.Errorf("another site's output: %v", err)
	}
}

func TestRelativeDatesMayDrift(t *testing.T) {
	old := time.Date(2024, 3, 1, 12, 0, 0, 0, time.UTC)
	for _, c := range []struct {
		listed forum.Date
		want   comparison
	}{
		{forum.Date{Time: old, Precision: "minute"}, same},
		{forum.Date{Time: old.Add(time.Minute), Precision: "minute"}, different},
		{forum.Date{Time: old.AddDate(0, 0, 20), Precision: "month", Relative: true}, same},
		{forum.Date{Time: old.AddDate(0, 0, 20), Precision: "day", Relative: true}, different},
	} {
		if got := compareDate(table.Micros(old), &c.listed); got != c.want {
			t.Errorf("%+v: %d, want %d", c.listed, got, c.want)
		}
	}
}
