package post

import (
	"fmt"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/tree"
)

const memoPage = `<html lang=en><body><form action="/login?from=TOKEN"><input name=key value=TOKEN></form><h1>Oars</h1>
<div class=post id=p11><a class=who href="u/ann">ann</a> <i class=when>3 hours ago</i> <b class=votes>4</b>
<div class=words>See <a href="#p12">below</a>, and <a href="?print">print it</a>.</div></div>
<div class=post id=p12><a class=who href="u/bo">bo</a> <i class=when>May 3, 09:15</i> <b class=votes>7</b>
<div class=words>Ash is <a href="wood/ash">best</a>.</div></div>`

func memoTemplates(t *testing.T) Templates {
	templates, err := Compile([]forum.Template{{Posts: forum.Wrapper{Record: "div.post", Fields: []forum.Field{
		{Name: "text", Paths: []string{"div.words"}}, {Name: "author", Paths: []string{"a.who"}}, {Name: "date", Paths: []string{"i.when"}}}}}})
	if err != nil {
		t.Fatal(err)
	}
	return templates
}

func TestMemoChangesNoResult(t *testing.T) {
	const linkedData = `<script type="application/ld+json">{"acceptedAnswer": {"url": "#p12"}}</script>`
	templates, memo := memoTemplates(t), NewMemo(1<<20)
	for i, c := range []struct {
		url, markup string
		kept        int
	}{
		{"http://a.test/t?id=1", memoPage, 1},
		{"http://a.test/t?post=12", memoPage, 1},
		{"http://a.test/other?post=11", memoPage, 1},
		{"http://a.test/old/t?id=1", memoPage, 2},
		{"http://a.test/t?id=1", strings.Replace(memoPage, ">7<", ">8<", 1), 3},
		{"http://a.test/t?id=1", memoPage + linkedData, 4},
	} {
		captured := time.Date(2020+i, 6, 1, i, 0, 0, 0, time.UTC)
		p := tree.ParsePage(c.url, strings.ReplaceAll(c.markup, "TOKEN", fmt.Sprint(i)), captured, false)
		got, want := templates.ReadWith(memo, p), templates.Read(p)
		if p.Release(); len(want.Posts) != 2 || want.Posts[1].Score == nil || !reflect.DeepEqual(got, want) || len(memo.recent) != c.kept {
			t.Errorf("page %d, with %d readings kept:\n got %+v\nwant %+v", i, len(memo.recent), got, want)
		}
	}
}

func TestMemoKeepsToItsLimit(t *testing.T) {
	memo := NewMemo(1000)
	for i := range uint64(100) {
		memo.put(memoKey{digest: i}, &parts{pageBytes: 100})
		if memo.get(memoKey{}) == nil || len(memo.recent)+len(memo.older) > 10 {
			t.Fatalf("after %d pages it holds %d, or has lost the one in use", i, len(memo.recent)+len(memo.older))
		}
	}
}

// Under the race detector, this shows that readers write to nothing that the memo keeps.
func TestMemoIsSharedByWorkers(t *testing.T) {
	templates, memo := memoTemplates(t), NewMemo(1<<20)
	var workers sync.WaitGroup
	for i := range 8 {
		workers.Go(func() {
			for j := range 10 {
				p := tree.ParsePage(fmt.Sprint("http://a.test/t?post=", i), memoPage, time.Date(2020+j, 6, 1, i, 0, 0, 0, time.UTC), false)
				got, want := templates.ReadWith(memo, p), templates.Read(p)
				if p.Release(); len(got.Posts) != 2 || !reflect.DeepEqual(got, want) {
					t.Errorf("got %+v\nwant %+v", got, want)
					return
				}
				got.Posts[1].Score = nil // the posts are the caller's
			}
		})
	}
	workers.Wait()
}
