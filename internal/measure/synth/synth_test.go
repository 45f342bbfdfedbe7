package synth

import (
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/measure/truth"
	"github.com/threadmill/threadmill/tree"
)

// eachForum runs a test on forums that between them make every choice.
func eachForum(t *testing.T, test func(*testing.T, *Forum)) {
	for i, scheme := range Schemes {
		f := New(Options{
			Seed: uint64(i), Threads: 24, Scheme: scheme, Layout: Layouts[i%len(Layouts)], Lang: Languages[i%len(Languages)],
			Pager: Pagers[i%len(Pagers)], LinkStyle: LinkStyles[i/2%len(LinkStyles)],
		})
		t.Run(f.Scheme+"-"+f.Layout+"-"+f.Lang, func(t *testing.T) { test(t, f) })
	}
	for i, scheme := range slices.Concat(HardSchemes, Schemes) {
		f := New(Options{
			Seed: uint64(i), Threads: 6, Scheme: scheme, Layout: Layouts[i%len(Layouts)], Lang: Languages[i%len(Languages)],
			Signatures: SignatureStyles[i%2], Directory: []string{"", "/d/", "/", "/shop/"}[i%4], Renamed: i != 1,
		})
		t.Run("misleading-"+scheme, func(t *testing.T) { test(t, f) })
	}
}

var localLink = regexp.MustCompile(`(?:<a [^>]*href="|data-href="|location\.href='|<option value=")(/[^"'#]*)`)

func TestArchiveIsClosedUnderLinks(t *testing.T) {
	eachForum(t, func(t *testing.T, f *Forum) {
		archived := map[string]Page{}
		for page := range f.Pages() {
			if _, twice := archived[page.URL]; twice {
				t.Errorf("%s is archived twice", page.URL)
			}
			archived[page.URL] = page
			if alone, _ := f.Page(page.URL); !reflect.DeepEqual(alone, page) {
				t.Errorf("%s differs when asked for alone", page.URL)
			}
		}
		reached := map[string]bool{f.EntryURL(): true}
		for queue := []string{f.EntryURL()}; len(queue) > 0; queue = queue[1:] {
			page, ok := archived[queue[0]]
			if !ok {
				t.Fatalf("%s is linked but not archived", queue[0])
			}
			for _, match := range localLink.FindAllStringSubmatch(page.HTML, -1) {
				if url := f.Origin + html.UnescapeString(match[1]); !reached[url] {
					reached[url], queue = true, append(queue, url)
				}
			}
		}
		for url, page := range archived {
			if page.Label.Type == forum.ThreadPage && !page.Label.Variant && !reached[url] {
				t.Errorf("%s cannot be reached from the entry", url)
			}
		}
	})
}

func TestPagesShowWhatTheTruthSays(t *testing.T) {
	eachForum(t, func(t *testing.T, f *Forum) {
		f = New(lean(f.Options))
		users, seen := f.Users(), map[truth.ID]bool{}
		for page := range f.Pages() {
			shown := tree.Parse(page.HTML).Text(tree.Root)
			previous := ""
			for _, post := range page.Label.Posts {
				for _, text := range append([]string{post.Text, post.Author, page.Label.Title}, post.Quotes...) {
					if !strings.Contains(shown, strings.Join(strings.Fields(text), " ")) {
						t.Fatalf("%s does not show %q", page.URL, text)
					}
				}
				if seen[post.ID] || post.Date < previous || post.Date > f.CapturedAt().Format(truth.DateLayout) || !slices.Contains(users, post.Author) {
					t.Errorf("%s: post %s is repeated, out of order or by a stranger", page.URL, post.ID)
				}
				seen[post.ID], previous = true, post.Date
				for _, name := range users {
					if strings.Contains(strings.ToLower(post.Text), strings.ToLower(name)) {
						t.Errorf("the name %s is in %q", name, post.Text)
					}
				}
			}
		}
		if len(seen) < f.Threads {
			t.Errorf("only %d posts", len(seen))
		}
	})
}

func lean(o Options) Options {
	o.Lean = true
	return o
}

func TestUserNamesAreDistinct(t *testing.T) {
	names := New(Options{Threads: 16_000, Lang: "en"}).Users()
	slices.Sort(names)
	if all := len(names); len(slices.Compact(names)) != all {
		t.Error("two users share a name")
	}
}

func TestLaterForumOnlyGains(t *testing.T) {
	postsOf := func(o Options) map[truth.ID]truth.Post {
		posts := map[truth.ID]truth.Post{}
		for page := range New(o).Pages() {
			for _, post := range page.Label.Posts {
				posts[post.ID] = post
			}
		}
		return posts
	}
	o := Options{Seed: 3, Threads: 20, Posts: 9, Lean: true}
	before := postsOf(o)
	o.Later = true
	after := postsOf(o)
	if want := len(before) + 3*newReplies + newThreads*o.Posts; len(after) != want {
		t.Errorf("%d posts later, want %d", len(after), want)
	}
	for id, post := range after {
		old, existed := before[id]
		if existed && !reflect.DeepEqual(old, post) || !existed && post.Date <= firstCapture.Format(truth.DateLayout) {
			t.Errorf("post %s changed, or is new with an old date", id)
		}
	}
}

func TestServerDropsSessionIDsOnceTheCookieReturns(t *testing.T) {
	server := httptest.NewServer(New(Options{Scheme: "offset"}))
	defer server.Close()
	jar, _ := cookiejar.New(nil) // never fails
	client := &http.Client{Jar: jar}
	for _, step := range []struct {
		path    string
		status  int
		session bool
	}{{"/forum/", 200, true}, {"/forum/", 200, false}, {"/forum/goto.php?p=1000", 200, false}, {"/forum/read.php?t=999", 404, false}} {
		response, err := client.Get(server.URL + step.path)
		if err != nil {
			t.Fatal(err)
		}
		body, err := io.ReadAll(response.Body)
		response.Body.Close()
		if session := strings.Contains(string(body), "sid="); err != nil || response.StatusCode != step.status || session != step.session {
			t.Errorf("%s: status %d, session ids %v, error %v; want %+v", step.path, response.StatusCode, session, err, step)
		}
	}
}

func TestScatteredSitesHaveOnePageEach(t *testing.T) {
	hosts, types := map[string]bool{}, map[forum.PageType]int{}
	for page := range Scattered(Options{}, 60) {
		hosts[strings.Split(page.URL, "/")[2]] = true
		types[page.Label.Type]++
	}
	if len(hosts) != 60 || types[forum.ThreadPage] < 30 || types[forum.OtherPage] < 5 {
		t.Errorf("%d hosts with page types %v", len(hosts), types)
	}
}

func BenchmarkPages(b *testing.B) {
	f := New(Options{Threads: 100, Lean: true})
	for b.Loop() {
		size := 0
		for page := range f.Pages() {
			size += len(page.HTML)
		}
		b.SetBytes(int64(size))
	}
}
