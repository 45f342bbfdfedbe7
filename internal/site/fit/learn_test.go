package fit_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/measure/synth"
	"github.com/threadmill/threadmill/internal/measure/truth"
	"github.com/threadmill/threadmill/internal/page/observe"
	"github.com/threadmill/threadmill/internal/site/fit"
	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/tree"
)

var schemes = map[string]scheme{
	"id after a dot": {entry: "/community/", board: "/community/forums/{B}.{b}/", boardPage: "/community/forums/{B}.{b}/page-{p}",
		thread: "/community/threads/{T}.{t}/", threadPage: "/community/threads/{T}.{t}/page-{p}",
		permalink: "/community/posts/{m}/", sorted: "/community/forums/{B}.{b}/?order=views"},
	"route in the query": {entry: "/index.php", board: "/index.php?/forum/{b}-{B}/", boardPage: "/index.php?/forum/{b}-{B}/page/{p}/",
		thread: "/index.php?/topic/{t}-{T}/", threadPage: "/index.php?/topic/{t}-{T}/page/{p}/",
		permalink: "/index.php?/topic/{t}-{T}/&do=findComment&comment={m}"},
	"slug in the query": {entry: "/forum.php", board: "/forumdisplay.php?{b}-{B}", boardPage: "/forumdisplay.php?{b}-{B}/page{p}",
		thread: "/showthread.php?{t}-{T}", threadPage: "/showthread.php?{t}-{T}/page{p}", permalink: "/showthread.php?{t}-{T}&p={m}&viewfull=1"},
	"board in the thread's path": {entry: "/forums/", board: "/forums/{B}/", boardPage: "/forums/{B}/index{p}.html",
		thread: "/forums/{B}/{t}-{T}.html", threadPage: "/forums/{B}/{t}-{T}-{p}.html", permalink: "/forums/{B}/{t}-{T}-post{m}.html"},
	"id at the end of a slug": {entry: "/talk/", board: "/talk/{B}-f{b}.html", boardPage: "/talk/{B}-f{b}-{o}.html",
		thread: "/talk/{T}-t{t}.html", threadPage: "/talk/{T}-t{t}-{o}.html", permalink: "/talk/post{m}.html"},
	"offset before the slug": {entry: "/", board: "/f{b}-{B}", boardPage: "/f{b}p{o}-{B}", thread: "/t{t}-{T}", threadPage: "/t{t}p{o}-{T}"},
	"page among three numbers": {entry: "/forum.php", board: "/forum-{b}-1.html", boardPage: "/forum-{b}-{p}.html",
		thread: "/thread-{t}-1-1.html", threadPage: "/thread-{t}-{p}-1.html", permalink: "/forum.php?mod=redirect&goto=findpost&ptid={t}&pid={m}"},
	"pages from zero": {entry: "/forum", board: "/forum/{b}", boardPage: "/forum/{b}?page={z}", thread: "/node/{t}", threadPage: "/node/{t}?page={z}",
		permalink: "/comment/{m}", sorted: "/forum/{b}?sort=asc&order=Replies"},
	"slugs only": {entry: "/foro/", board: "/foro/{B}", boardPage: "/foro/{B}/{p}", thread: "/foro/{B}/{T}", threadPage: "/foro/{B}/{T}/{p}", pageOne: true},
	"commas": {entry: "/ph/index.php", board: "/ph/list.php?{b}", boardPage: "/ph/list.php?{b},page={p}",
		thread: "/ph/read.php?{b},{t}", threadPage: "/ph/read.php?{b},{t},page={p}", permalink: "/ph/read.php?{b},{t},{m}", pageOne: true},
	"one script with actions": {entry: "/bb/index.php", board: "/bb/index.php?action=vtopic&forum={b}", boardPage: "/bb/index.php?action=vtopic&forum={b}&page={z}",
		thread: "/bb/index.php?action=vthread&forum={b}&topic={t}", threadPage: "/bb/index.php?action=vthread&forum={b}&topic={t}&page={z}",
		sorted: "/bb/index.php?action=vtopic&forum={b}&sortBy=1"},
	"named board, offset after a slash": {entry: "/cgi/bb.pl", board: "/cgi/bb.pl?board={B}", boardPage: "/cgi/bb.pl?board={B}/{o}",
		thread: "/cgi/bb.pl?num={t}", threadPage: "/cgi/bb.pl?num={t}/{o}", pageOne: true},
	"board id in the thread's query": {entry: "/pb/index.php", board: "/pb/viewforum.php?f={b}", boardPage: "/pb/viewforum.php?f={b}&start={o}",
		thread: "/pb/viewtopic.php?f={b}&t={t}", threadPage: "/pb/viewtopic.php?f={b}&t={t}&start={o}", permalink: "/pb/viewtopic.php?p={m}"},
	"nested routes": {entry: "/forum/", board: "/forum/forum/{B}-{b}/", boardPage: "/forum/forum/{B}-{b}/?page={p}",
		thread: "/forum/forum/{B}-{b}/topic/{T}-{t}/", threadPage: "/forum/forum/{B}-{b}/topic/{T}-{t}/?page={p}",
		permalink: "/forum/forum/{B}-{b}/topic/{T}-{t}/?post={m}", pageOne: true},
	"no boards": {entry: "/questions", board: "/questions", boardPage: "/questions?start={o}", thread: "/{t}/{T}", threadPage: "/{t}/{T}?start={o}",
		permalink: "/{t}/{T}?show={m}", sorted: "/questions?sort=views"},
	"unknown words, lone next link": {entry: "/kel/", board: "/kel/hal.asp?k={b}", boardPage: "/kel/hal.asp?k={b}&lk={p}",
		thread: "/kel/loe.asp?j={t}", threadPage: "/kel/loe.asp?j={t}&lk={p}", sorted: "/kel/hal.asp?k={b}&kord=vaated", next: "Edasi"},
	"numbered actions": {entry: "/x.pl", board: "/x.pl?a=2&k={b}", boardPage: "/x.pl?a=2&k={b}&page={p}",
		thread: "/x.pl?a=3&k={t}", threadPage: "/x.pl?a=3&k={t}&page={p}", permalink: "/x.pl?a=4&k={m}"},
	"numbers only": {entry: "/b/", board: "/b/{b}/", boardPage: "/b/{b}/?p={p}", thread: "/b/{b}/{t}/", threadPage: "/b/{b}/{t}/?p={p}", next: "Next »"},
}

// A site is a set of pages by the keys of their URLs.
type site map[string]synth.Page

func newSite(pages []synth.Page) site {
	s := site{}
	for _, p := range pages {
		if p.Status == 200 {
			s[urls.Key(p.URL)] = p
		}
	}
	return s
}

func parse(p synth.Page) *tree.Page { return tree.ParsePage(p.URL, p.HTML, p.CapturedAt, false) }

// sample returns the pages that a run learns from.
func (s site) sample() []*tree.Page {
	var sampler fit.Sampler
	for _, p := range s {
		sampler.Add(p.URL)
	}
	return s.follow(&sampler, sampler.Sample(), 3)
}

// follow fetches the given URLs, and then those that the sampler asks for.
func (s site) follow(sampler *fit.Sampler, next []string, rounds int) []*tree.Page {
	var pages []*tree.Page
	for range rounds + 1 {
		start := len(pages)
		for _, url := range next {
			if p, ok := s[urls.Key(url)]; ok {
				pages = append(pages, parse(p))
			}
		}
		next = sampler.More(pages[start:])
	}
	return pages
}

// withHalfTheThreads returns the site without its threads of odd number.
func (s site) withHalfTheThreads() site {
	half := site{}
	for key, p := range s {
		if id := p.Label.Thread; id == "" || id[len(id)-1]%2 == 0 {
			half[key] = p
		}
	}
	return half
}

func identity(l truth.Label) string {
	return fmt.Sprintf("%s of board %q, thread %q, page %d", l.Type, l.Board, l.Thread, l.Page)
}

func onlyModel(t *testing.T, pages []*tree.Page) forum.Model {
	t.Helper()
	models := fit.Learn(pages)
	if len(models) != 1 {
		t.Fatalf("got %d models, want 1: %+v", len(models), models)
	}
	return models[0]
}

// checkCrawl follows the regexes from the entry, as a program without Threadmill would.
func (s site) checkCrawl(t *testing.T, u forum.URLs) {
	t.Helper()
	if s[urls.Key(u.Entry)].Label.Type != forum.EntryPage {
		t.Fatalf("%q is not the entry", u.Entry)
	}
	follow := regexp.MustCompile("^(?:" + strings.Join(slices.Concat(u.Index, u.Thread, u.Flip), "|") + ")$")
	seen, reached := map[string]bool{u.Entry: true}, map[string]bool{}
	for queue := []string{u.Entry}; len(queue) > 0; queue = queue[1:] {
		p, ok := s[urls.Key(queue[0])]
		if !ok || p.Label.Type == forum.OtherPage || reached[identity(p.Label)] {
			t.Fatalf("wasted a fetch on %s, with %+v", queue[0], u)
		}
		reached[identity(p.Label)] = true
		for _, link := range parse(p).Links() {
			if url := urls.Drop(link.URL, u.DropParams); !seen[url] && follow.MatchString(url) {
				seen[url], queue = true, append(queue, url)
			}
		}
	}
	for _, p := range s {
		if p.Label.Type == forum.ThreadPage && !reached[identity(p.Label)] {
			t.Fatalf("did not reach %s, with %+v", p.URL, u)
		}
	}
}

// checkPages reads every page, and compares its type, number, title and ids with the labels.
func (s site) checkPages(t *testing.T, models ...forum.Model) {
	t.Helper()
	reader, err := observe.New(models)
	if err != nil {
		t.Fatal(err)
	}
	ids, threads, listed := map[truth.ID]string{}, map[string]truth.ID{}, map[string]string{}
	canonical := map[string]string{}
	for _, p := range s {
		got, want := reader.Page(parse(p)), p.Label
		switch {
		case want.Echo && (got.Type == forum.OtherPage || got.Echo):
			continue
		case got.Type != want.Type:
			t.Fatalf("%s is typed %s, want %s", p.URL, got.Type, want.Type)
		case got.Type == forum.OtherPage || got.Type == forum.EntryPage:
			continue
		case got.Number != want.Page:
			t.Fatalf("%s is page %d, want %d", p.URL, got.Number, want.Page)
		case (got.Board == nil) != (want.Board == "") && (got.Board == nil || got.Board.URL != models[0].URLs.Entry): // an entry that lists threads is their board
			t.Fatalf("%s has board %+v, want %q", p.URL, got.Board, want.Board)
		}
		if other, ok := canonical[identity(want)]; ok && other != got.CanonicalURL {
			t.Fatalf("%s has the canonical URL %s, and a copy has %s", p.URL, got.CanonicalURL, other)
		}
		canonical[identity(want)] = got.CanonicalURL
		for _, thread := range got.Threads {
			listed[thread.ID] = thread.URL
		}
		if thread := got.Thread; thread != nil {
			if id, ok := ids[want.Thread]; ok && id != thread.ID || threads[thread.ID] != want.Thread && threads[thread.ID] != "" {
				t.Fatalf("%s, taken for a page of %s, splits or joins threads", p.URL, thread.URL)
			}
			if thread.Title != want.Title {
				t.Fatalf("%s has the title %q, want %q", p.URL, thread.Title, want.Title)
			}
			ids[want.Thread], threads[thread.ID] = thread.ID, want.Thread
		}
	}
	for id, url := range listed {
		if threads[id] == "" {
			t.Fatalf("%s is listed under an id that no thread page has", url)
		}
	}
}

func (s site) firstThread() string {
	first := ""
	for _, p := range s {
		if p.Label.Type == forum.ThreadPage && !p.Label.Variant && (first == "" || p.URL < first) {
			first = p.URL
		}
	}
	return first
}

func TestURLSchemes(t *testing.T) {
	for name, scheme := range schemes {
		t.Run(name, func(t *testing.T) {
			s := newSite(scheme.pages())
			model := onlyModel(t, s.withHalfTheThreads().sample())
			s.checkCrawl(t, model.URLs)
			s.checkPages(t, model)
			s.checkAlone(t, model, "2")
		})
		t.Run(name+", live from one thread", func(t *testing.T) {
			s := newSite(scheme.pages())
			pages := s.follow(new(fit.Sampler), []string{s.firstThread()}, 10)
			if len(pages) > 40 {
				t.Errorf("the sample took %d pages", len(pages))
			}
			s.checkCrawl(t, onlyModel(t, pages).URLs)
		})
	}
}

// checkAlone reads each page of a long thread as if it were all of its site.
func (s site) checkAlone(t *testing.T, model forum.Model, thread truth.ID) {
	t.Helper()
	whole, _ := observe.New([]forum.Model{model})
	for _, p := range s {
		if p.Label.Thread != thread {
			continue
		}
		alone, _ := observe.New(fit.Learn([]*tree.Page{parse(p)}))
		if got, want := alone.Page(parse(p)).Thread, whole.Page(parse(p)).Thread; got == nil || got.ID != want.ID {
			t.Fatalf("%s alone is %+v, and with its site %+v", p.URL, got, want)
		}
	}
}

func TestGeneratedForums(t *testing.T) {
	for i, scheme := range synth.Schemes {
		t.Run(scheme, func(t *testing.T) {
			f := synth.New(synth.Options{Seed: uint64(i + 1), Threads: 30, Scheme: scheme, Pager: synth.Pagers[i%len(synth.Pagers)]})
			s := newSite(slices.Collect(f.Pages()))
			model := onlyModel(t, s.withHalfTheThreads().sample())
			s.checkCrawl(t, model.URLs)
			s.checkPages(t, model)
		})
	}
}

func TestEachForumOfAHostGetsAModel(t *testing.T) {
	var pages []synth.Page
	var want []string
	for i := range 10 {
		base := fmt.Sprintf("/f%d/", i)
		forum := scheme{entry: base, board: base + "viewforum.php?f={b}", boardPage: base + "viewforum.php?f={b}&start={o}",
			thread: base + "viewtopic.php?t={t}", threadPage: base + "viewtopic.php?t={t}&start={o}"}
		pages, want = append(pages, forum.pages()...), append(want, origin+base)
	}
	var got []string
	for _, model := range fit.Learn(newSite(pages).sample()) {
		if got = append(got, model.URLs.Entry); len(model.URLs.Thread) != 1 || origin+model.BasePath != model.URLs.Entry {
			t.Errorf("the forum at %s has %+v", model.BasePath, model.URLs)
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("got the entries %q, want %q", got, want)
	}
}

func TestNoForumGivesNoModel(t *testing.T) {
	if models := fit.Learn(newSite(slices.Collect(synth.NonForum(1))).sample()); len(models) > 0 {
		t.Errorf("got %+v", models)
	}
	if models := fit.Learn(nil); len(models) > 0 {
		t.Errorf("got %+v from no pages", models)
	}
}

func TestOrderOfPagesDoesNotMatter(t *testing.T) {
	pages := newSite(schemes["id after a dot"].pages()).sample()
	want := fit.Learn(pages)
	slices.Reverse(pages)
	if got := fit.Learn(pages); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestSamplerIgnoresOrderAndKeepsRareShapes(t *testing.T) {
	var all []string
	for i := range 20_000 {
		all = append(all, fmt.Sprintf("%s/login?back=%d", origin, i))
	}
	for i := range 100 {
		all = append(all, fmt.Sprintf("%s/board?id=%d", origin, i))
	}
	var first, second fit.Sampler
	for _, url := range all {
		first.Add(url)
	}
	for _, i := range rand.New(rand.NewPCG(1, 2)).Perm(2 * len(all)) {
		second.Add(all[i/2])
	}
	sample := first.Sample()
	if !slices.Equal(sample, second.Sample()) {
		t.Error("order or repeats changed the sample")
	}
	if boards := strings.Count(strings.Join(sample, " "), "/board"); boards < 3 || len(sample) > 64 {
		t.Errorf("got %d boards among %d URLs", boards, len(sample))
	}
}

func TestShortThreadsDoNotOutvoteLongOnes(t *testing.T) {
	var pages []*tree.Page
	for thread := range 20 {
		html := "<title>" + title(thread) + "</title><h1>" + title(thread) + "</h1><div>"
		posts := 1
		if thread >= 10 {
			posts = 6
		}
		for n := range posts {
			html += fmt.Sprintf(`<div class="ka" id="k%d"><p class="ke">%s %s</p><div class="ki">%s %s.</div></div>`,
				100*thread+n, person(thread+n), date(thread, n), title(thread+n+1), strings.Join(words[(thread+n)%9:], " "))
		}
		pages = append(pages, parse(synth.Page{URL: fmt.Sprintf("%s/%d/%s", origin, 10+thread, slug(title(thread))), HTML: html + "</div>"}))
	}
	if model := onlyModel(t, pages); len(model.Templates) == 0 || len(model.URLs.Thread) == 0 {
		t.Errorf("got %+v, want a wrapper and a thread regex", model)
	}
}

// unnamedThread is a thread whose URLs and markup have no known word. Its authors have counts, as boards do.
func unnamedThread(url string, thread int) *tree.Page {
	html := "<title>" + title(thread) + "</title><h1>" + title(thread) + "</h1><div>"
	for n := range 5 {
		html += fmt.Sprintf(`<div class="ka" id="k%d"><div class="ko"><div><strong><a href="/xq.pl?j=%d">%s</a></strong><br>Regular</div>
			<div>Posts: %d<br>Threads: %d<br>Joined: Mar 2009</div></div><div><p class="ke">%s</p><div class="ki">%s %s.</div></div></div>`,
			100*thread+n, (thread+n)%6, people[(thread+n)%6], 40+n, 3+n, date(thread, n), title(thread+n+1), strings.Join(words[(thread+n)%9:], " "))
	}
	return parse(synth.Page{URL: origin + url, HTML: html + "</div>"})
}

func TestAuthorsWithCountsAreNoBoards(t *testing.T) {
	var pages []*tree.Page
	for thread := range 14 {
		pages = append(pages, unnamedThread(fmt.Sprintf("/lue.pl?k=%d", 10+thread), thread))
	}
	if model := onlyModel(t, pages); len(model.Templates) == 0 || len(model.URLs.Thread) == 0 || len(model.URLs.Index) > 0 {
		t.Errorf("got %+v, want a wrapper, a thread regex and no board", model)
	}
}

func TestOnePlainURLDoesNotStripTheOthers(t *testing.T) {
	pages := []*tree.Page{unnamedThread("/kerho/ohje", 20)}
	for thread := range 14 {
		pages = append(pages, unnamedThread(fmt.Sprintf("/kerho/lue?k=%d", 10+thread), thread))
	}
	if model := onlyModel(t, pages); !slices.ContainsFunc(model.URLs.Thread, func(regex string) bool { return strings.Contains(regex, `k=\d+`) }) {
		t.Errorf("got %q, want the parameter that names the thread", model.URLs.Thread)
	}
}

func TestBusyArticlesDoNotOutvoteQuietOnes(t *testing.T) {
	var pages []*tree.Page
	for article := range 24 {
		html := "<title>" + title(article) + "</title><h1>" + title(article) + "</h1><p>" + strings.Repeat(strings.Join(words, " ")+". ", 9)[:500] + "</p><div>"
		comments := 2
		if article%4 == 3 {
			comments = 12
		}
		for n := range comments {
			html += fmt.Sprintf(`<div class="ka" id="k%d"><p class="ke">%s %s</p><div class="ki">%s %s.</div></div>`,
				100*article+n, person(article+n), date(article, n), title(article+n+1), strings.Join(words[(article+n)%9:], " ")[:60])
		}
		pages = append(pages, parse(synth.Page{URL: fmt.Sprintf("%s/%d/%s", origin, 10+article, slug(title(article))), HTML: html + "</div>"}))
	}
	if models := fit.Learn(pages); len(models) > 0 {
		t.Errorf("got %+v, want no forum", models)
	}
}
