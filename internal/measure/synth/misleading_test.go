package synth

import (
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/measure/truth"
	"github.com/threadmill/threadmill/tree"
)

func TestEachPostHasAURLThatShowsItsPage(t *testing.T) {
	shapes := map[string]string{"message": `/message/[0-9a-f]{12}`, "post": `/post/\d+`, "position": `/topic/\d+/[a-z0-9-]+/\d+`}
	for _, scheme := range HardSchemes {
		f := New(Options{Threads: 3, Posts: 14, Scheme: scheme, Layout: "divs"})
		permalinks := regexp.MustCompile(`class="permalink" href="(` + shapes[scheme] + `)#p`)
		urls, originals := map[string]bool{}, 0
		for page := range f.Pages() {
			if page.Label.Type != forum.ThreadPage || page.Label.Variant {
				continue
			}
			originals++
			for _, link := range permalinks.FindAllStringSubmatch(page.HTML, -1) {
				shown, _ := f.Page(f.Origin + link[1])
				if urls[shown.URL] = true; shown.HTML != page.HTML || shown.Label.Variant == (shown.URL == page.URL) {
					t.Errorf("%s is no copy of %s, or is labelled wrongly", link[1], page.URL)
				}
			}
		}
		if want := map[string]int{"message": 3, "post": 6, "position": 6}[scheme]; len(urls) != 3*14 || originals != want {
			t.Errorf("%s: %d URLs of posts on %d pages, want 42 on %d", scheme, len(urls), originals, want)
		}
	}
}

func TestAddressesOfNoPostAreNotFound(t *testing.T) {
	for scheme, paths := range map[string][]string{
		"message":  {"/message/", "/message/000000000000", "/message/ffffffffffffffffff", "/message/1000", "/plain/zz"},
		"position": {"/topic/1/general/0", "/topic/1/general/5", "/topic/0/general/1", "/topic/99999999999999999999/general/1"},
	} {
		f := New(Options{Threads: 3, Posts: 4, Scheme: scheme})
		for _, path := range paths {
			if _, found := f.Page(f.Origin + strings.Replace(path, "general", slug(f.title(1)), 1)); found {
				t.Errorf("%s has %s", scheme, path)
			}
		}
	}
}

func TestTokensHideTheOrderOfPosts(t *testing.T) {
	const posts = 1000
	f, rising := New(Options{Scheme: "message"}), 0
	for id := firstPostID; id < firstPostID+posts; id++ {
		if back := f.postWithToken(f.token(id)); back != id {
			t.Fatalf("the token of %d reads as %d", id, back)
		}
		if f.token(id) < f.token(id+1) {
			rising++
		}
	}
	if rising < 0.45*posts || rising > 0.55*posts {
		t.Errorf("%d of %d tokens are below the next", rising, posts)
	}
}

func TestRenamingChangesEveryURLWordAndNoLabel(t *testing.T) {
	words := regexp.MustCompile(`[a-z]+`)
	for _, scheme := range slices.Concat(Schemes, HardSchemes) {
		o := Options{Threads: 2, Scheme: scheme, Lang: "ru"}
		plain := slices.Collect(New(o).Pages())
		o.Renamed = true
		f := New(o)
		s := schemes[scheme]
		templates := slices.Concat(s.paths[:], outerPaths[:], services, []string{s.base, s.session})
		telling := words.FindAllString(regexp.MustCompile(`\{\w+\}|\.\w+`).ReplaceAllString(strings.Join(templates, " "), " "), -1)
		renamed := slices.Collect(f.Pages())
		if len(renamed) != len(plain) {
			t.Fatalf("%s: %d pages, want %d", scheme, len(renamed), len(plain))
		}
		for i, page := range renamed {
			path := strings.ReplaceAll(strings.TrimPrefix(page.URL, f.Origin), f.sessionID(), "")
			if slices.ContainsFunc(words.FindAllString(path, -1), func(word string) bool { return slices.Contains(telling, word) }) {
				t.Errorf("%s keeps a word of its scheme", page.URL)
			}
			// The URLs with a session id come last, in the order of their spelling.
			if page.Label.URL = plain[i].Label.URL; !strings.Contains(page.URL, f.sessionID()) && !reflect.DeepEqual(page.Label, plain[i].Label) {
				t.Errorf("%s is labelled unlike %s", page.URL, plain[i].URL)
			}
		}
	}
}

func TestTypedSignaturesEndTheTextAndStayOutOfTheTruth(t *testing.T) {
	for _, style := range SignatureStyles {
		for _, layout := range Layouts {
			f := New(Options{Threads: 5, Layout: layout, Lang: "en", Signatures: style, Lean: true})
			rule := map[string]string{"bare": "", "ruled": "[-_]{2,} "}[style]
			signed, unsigned := 0, 0
			for page := range f.Pages() {
				shown := tree.Parse(page.HTML).Text(tree.Root)
				for _, post := range page.Label.Posts {
					signature := strings.Join(f.signature(f.user(1+slices.Index(f.Users(), post.Author))), " ")
					if signature == "" {
						unsigned++
						continue
					}
					signed++
					whole := regexp.QuoteMeta(strings.Join(strings.Fields(post.Text), " ")) + " " + rule + regexp.QuoteMeta(signature)
					if strings.Contains(post.Text, signature) || !regexp.MustCompile(whole).MatchString(shown) {
						t.Fatalf("%s, %s: post %s does not end in %q, or its truth does", style, layout, post.ID, signature)
					}
				}
				if strings.Contains(page.HTML, `class="sig`) || strings.Contains(page.HTML, "<hr") {
					t.Fatalf("%s, %s: %s marks a signature", style, layout, page.URL)
				}
			}
			if signed == 0 || unsigned == 0 {
				t.Errorf("%s, %s: %d posts are signed and %d are not", style, layout, signed, unsigned)
			}
		}
	}
}

func TestDirectoryAsTyped(t *testing.T) {
	for typed, want := range map[string]string{"d": "/d/", "/d": "/d/", "d/": "/d/", "/a//b/": "/a/b/", "/": "/", "": "/talk/"} {
		if f := New(Options{Threads: 1, Scheme: "slug", Directory: typed}); f.EntryURL() != f.Origin+want {
			t.Errorf("directory %q: the entry is %s, want %s", typed, f.EntryURL(), want)
		}
	}
	for _, typed := range []string{"/{id}/", "a b", "d?x=1", `"><b>`, "https://x.example/d/"} {
		if err := (Options{Directory: typed}).Check(); err == nil || !strings.Contains(err.Error(), "directory") {
			t.Errorf("directory %q: error = %v", typed, err)
		}
	}
}

func TestForumsOnOneHostShareNoURLOrLabel(t *testing.T) {
	var options []Options
	for seed := range uint64(4) {
		options = append(options, Options{Seed: seed, Threads: 3, Posts: 2, Scheme: "query"})
	}
	forums := OnOneHost(options)
	pages, threads, boards := map[string]Page{}, map[truth.ID]bool{}, map[truth.ID]bool{}
	for page := range PagesOf(forums) {
		if _, twice := pages[page.URL]; twice || !strings.HasPrefix(page.URL, forums[0].Origin+"/") {
			t.Errorf("%s comes twice, or from another host", page.URL)
		}
		if pages[page.URL] = page; page.Label.Type == forum.ThreadPage {
			threads[page.Label.Thread], boards[page.Label.Board] = true, true
		}
	}
	if len(threads) != 12 || len(boards) != 12 {
		t.Errorf("%d threads on %d boards, want 12 on 12", len(threads), len(boards))
	}
	for _, directory := range []string{"/d/", "/issues/", "/help/", "/f4/"} {
		if pages[forums[0].Origin+directory].Label.Type != forum.EntryPage || !strings.Contains(pages[forums[0].Origin+"/"].HTML, `href="`+directory+`"`) {
			t.Errorf("the home page leads to no forum at %s", directory)
		}
	}
}
