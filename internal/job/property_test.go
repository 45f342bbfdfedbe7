package job

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/measure/synth"
	"github.com/threadmill/threadmill/internal/output/table"
)

// variedForum takes layouts and languages in turn. It is small, yet has threads
// of several pages, and enough posts by each signer to show a signature.
func variedForum(seed int, scheme string) synth.Options {
	return synth.Options{
		Seed: uint64(seed), Threads: 12, Scheme: scheme, Origin: "https://site.example",
		Layout: synth.Layouts[seed%len(synth.Layouts)], Lang: synth.Languages[seed%len(synth.Languages)],
	}
}

// expectTruthOf makes a subtest for each scheme, on the pages that change makes of a forum.
func expectTruthOf(t *testing.T, schemes []string, change func(synth.Options) []synth.Page) {
	for seed, scheme := range schemes {
		t.Run(scheme, func(t *testing.T) { expectTruth(t, change(variedForum(seed, scheme))) })
	}
}

// The tests below change these forums, so a failure here explains theirs.
func TestPlainForumsGiveTheirTruth(t *testing.T) { expectTruthOf(t, synth.Schemes, pagesOf) }

func TestUnrelatedPageChangesNoPost(t *testing.T) {
	article := synth.Page{Status: http.StatusOK, HTML: helpArticle, CapturedAt: synth.New(synth.Options{}).CapturedAt()}
	other := synth.New(synth.Options{Seed: 99, Threads: 1, Posts: 4, Layout: "divs", Scheme: "post", Lang: "en", Directory: "/help/"})
	thread, _ := other.Page(other.EntryURL() + "topic/1")
	thread.Label.Thread = "unrelated"
	for name, unrelated := range map[string]synth.Page{"article": article, "thread": thread} {
		for _, kind := range []string{"plain", "renamed", "renamed-threads-only"} {
			t.Run(name+"/"+kind, func(t *testing.T) {
				expectTruthOf(t, synth.Schemes[:4], func(o synth.Options) []synth.Page {
					o.Renamed, unrelated.URL = kind != "plain", o.Origin+"/help/topic/77"
					pages := leanPagesOf(o)
					if kind == "renamed-threads-only" {
						pages = slices.DeleteFunc(pages, func(p synth.Page) bool { return p.Label.Type != forum.ThreadPage })
					}
					return append(pages, unrelated)
				})
			})
		}
	}
}

// helpArticle has comments, which make it look like a thread.
const helpArticle = `<!DOCTYPE html><html lang="en"><head><title>Resetting your password</title></head><body>
<nav><a href="/">Home</a></nav><article><h1>Resetting your password</h1>
<p>Choose the link under the form, and type the address that you registered with. A message arrives within a few minutes.</p>
<p>The link in that message works once, and for one day. If nothing arrives, look among your unwanted mail before you ask again.</p>
</article><section id="comments"><h2>Comments</h2>
<div class="comment"><b class="author">Ines</b> <time>3 March 2021 10:10</time><p>Mine came after an hour, so it pays to be patient.</p></div>
<div class="comment"><b class="author">Karl</b> <time>4 March 2021 18:42</time><p>What if the old address no longer exists at all?</p></div>
<div class="comment"><b class="author">Noor</b> <time>6 March 2021 07:05</time><p>Then write to the office, and they will change it for you.</p></div>
</section></body></html>`

func TestRenamedURLsChangeNoPost(t *testing.T) {
	expectTruthOf(t, slices.Concat(synth.Schemes, synth.HardSchemes), func(o synth.Options) []synth.Page {
		o.Renamed = true
		return pagesOf(o)
	})
}

func TestCopiesUnderNewURLsChangeNoPost(t *testing.T) {
	for name, newURL := range map[string]func(origin, url string, random int) string{
		"parameter": func(_, url string, random int) string {
			if strings.Contains(url, "?") {
				return fmt.Sprintf("%s&zq=%d", url, random)
			}
			return fmt.Sprintf("%s?zq=%d", url, random)
		},
		"opaque-path": func(origin, _ string, random int) string { return fmt.Sprintf("%s/zq/%x", origin, random) },
		"thread-like": func(origin, _ string, random int) string { return fmt.Sprintf("%s/topic/%d", origin, random) },
	} {
		t.Run(name, func(t *testing.T) {
			expectTruthOf(t, synth.Schemes, func(o synth.Options) []synth.Page {
				pages, r := leanPagesOf(o), rand.New(rand.NewPCG(o.Seed, 0))
				for _, page := range pages {
					for range r.IntN(3) {
						if page.Label.Type == forum.ThreadPage {
							duplicate := page
							duplicate.URL = newURL(o.Origin, page.URL, 100_000+r.IntN(900_000))
							pages = append(pages, duplicate)
						}
					}
				}
				return pages
			})
		})
	}
}

func TestURLsOfPostsAreNoThreads(t *testing.T) { expectTruthOf(t, synth.HardSchemes, pagesOf) }

func TestTypedSignaturesAreCut(t *testing.T) {
	for _, style := range synth.SignatureStyles {
		for seed, layout := range synth.Layouts {
			t.Run(style+"/"+layout, func(t *testing.T) {
				o := variedForum(seed, "query")
				o.Signatures = style
				expectTruth(t, leanPagesOf(o))
			})
		}
	}
}

func TestForumMayStandInAnyDirectory(t *testing.T) {
	for _, directory := range []string{"d", "issues", "help"} {
		t.Run(directory, func(t *testing.T) {
			expectTruthOf(t, []string{"query", "slug", "dash"}, func(o synth.Options) []synth.Page {
				o.Directory = directory
				return pagesOf(o)
			})
		})
	}
}

func TestForumsOnOneHostAllSurvive(t *testing.T) {
	for _, schemes := range [][]string{{"query", "query"}, {"dash", "slug", "offset"}, {"dot", "message"}} {
		t.Run(strings.Join(schemes, "+"), func(t *testing.T) {
			var forums []synth.Options
			for seed, scheme := range schemes {
				forums = append(forums, variedForum(seed, scheme))
			}
			forums[1].Renamed = true
			expectTruth(t, slices.Collect(synth.PagesOf(synth.OnOneHost(forums))))
		})
	}
}

// expectTruth runs a job on the pages, and wants exactly their labelled posts,
// grouped into their labelled threads.
func expectTruth(t *testing.T, pages []synth.Page) {
	t.Helper()
	t.Parallel()
	want, seen := threadSet{}, map[string]bool{}
	for _, page := range pages {
		for _, post := range page.Label.Posts {
			if id := string(page.Label.Thread) + " " + string(post.ID); !seen[id] {
				seen[id] = true
				want.add(string(page.Label.Thread), post.Author, post.Text)
			}
		}
	}
	if len(want) == 0 {
		t.Fatal("the pages have no labelled post")
	}
	o, got := over(t, writeWARC(t, pages)), threadSet{}
	mustRun(t, o)
	for _, post := range rowsOf(t, table.Posts, o.Out) {
		got.add(post.ThreadID, post.Author, post.Text)
	}
	if expectSameItems(t, "posts", got.posts(), want.posts()) {
		expectSameItems(t, "threads", got.threads(), want.threads())
	}
}

// A threadSet holds each thread's posts, as their authors and words.
type threadSet map[string][]string

func (s threadSet) add(thread, author, text string) {
	s[thread] = append(s[thread], author+": "+strings.Join(strings.Fields(text), " "))
}

func (s threadSet) posts() []string { return slices.Concat(slices.Collect(maps.Values(s))...) }

func (s threadSet) threads() (threads []string) {
	for _, posts := range s {
		threads = append(threads, strings.Join(slices.Sorted(slices.Values(posts)), "\n"))
	}
	return threads
}

// expectSameItems compares two lists in any order, counting repeats.
func expectSameItems(t *testing.T, what string, got, want []string) bool {
	t.Helper()
	lost, added := without(want, got), without(got, want)
	if len(lost)+len(added) == 0 {
		return true
	}
	t.Errorf("%d %s, want %d: %d lost, %d added\nfirst lost:  %.300q\nfirst added: %.300q",
		len(got), what, len(want), len(lost), len(added), lost[:min(1, len(lost))], added[:min(1, len(added))])
	return false
}

func without(items, others []string) (rest []string) {
	spare := map[string]int{}
	for _, item := range others {
		spare[item]++
	}
	for _, item := range items {
		if spare[item]--; spare[item] < 0 {
			rest = append(rest, item)
		}
	}
	slices.Sort(rest)
	return rest
}
