package synth

import "cmp"

// A kind is a sort of address.
type kind int

const (
	entry kind = iota
	entryAlias
	boardFirst
	boardPage
	boardSorted
	threadFirst
	threadPage
	permalink
	printView
	reply
	profile
	service // the help, search and login pages
	// These surround a forum that stands under a path, or make a site without one.
	home
	article
	shop
	kinds
)

// A scheme gives the address of each kind of page. In them {id} is the id of
// the board, thread, post or user, {page} counts pages from 1, {offset} counts
// items from 0, and {slug} is made from the name. {token} is the opaque id of a
// post, or of a thread's first, and {thread} with {place} names a post by its
// number in its thread. A scheme lacks the kinds that it leaves empty; without
// threadPage, each thread is one page.
type scheme struct {
	base  string
	paths [home]string
	// pageOneAlias makes pagers link to page 1 by its number.
	pageOneAlias bool
	// redirects makes a permalink redirect, and not show its page.
	redirects bool
	// opaque says that posts are known by their {token}, and a thread by its first post.
	opaque bool
	// session names the parameter that links carry until a cookie is set.
	session string
}

var outerPaths = [kinds]string{home: "/", article: "/news/{id}-{slug}", shop: "/shop/?page={page}"}

var schemes = map[string]*scheme{
	"query": {base: "/", pageOneAlias: true, paths: [...]string{
		entryAlias: "index.php",
		boardFirst: "board.php?id={id}", boardPage: "board.php?id={id}&page={page}", boardSorted: "board.php?id={id}&sort=views",
		threadFirst: "topic.php?id={id}", threadPage: "topic.php?id={id}&page={page}",
		permalink: "topic.php?post={id}", printView: "topic.php?id={id}&view=print", reply: "write.php?topic={id}",
		profile: "user.php?id={id}", service: "info.php?show={slug}",
	}},
	"offset": {base: "/forum/", session: "sid", redirects: true, paths: [...]string{
		boardFirst: "list.php?f={id}", boardPage: "list.php?f={id}&start={offset}", boardSorted: "list.php?f={id}&order=hits",
		threadFirst: "read.php?t={id}", threadPage: "read.php?t={id}&start={offset}",
		permalink: "goto.php?p={id}", printView: "print.php?t={id}",
		profile: "member.php?u={id}", service: "{slug}.php",
	}},
	"slug": {base: "/talk/", paths: [...]string{
		boardFirst: "c/{slug}/{id}", boardPage: "c/{slug}/{id}/page/{page}", boardSorted: "c/{slug}/{id}?order=top",
		threadFirst: "t/{slug}/{id}", threadPage: "t/{slug}/{id}/page/{page}",
		profile: "u/{id}", service: "site/{slug}",
	}},
	"semicolon": {base: "/", session: "visit", pageOneAlias: true, paths: [...]string{
		entryAlias: "main.cgi",
		boardFirst: "main.cgi?area={id}", boardPage: "main.cgi?area={id};from={offset}", boardSorted: "main.cgi?area={id};by=reads",
		threadFirst: "main.cgi?subject={id}", threadPage: "main.cgi?subject={id};from={offset}",
		permalink: "main.cgi?msg={id}", printView: "main.cgi?do=print;subject={id}", reply: "main.cgi?do=reply;subject={id}",
		profile: "main.cgi?do=who;n={id}", service: "main.cgi?do={slug}",
	}},
	"comma": {base: "/club/", redirects: true, paths: [...]string{
		boardFirst: "room,{id}.html", boardPage: "room,{id},{page}.html",
		threadFirst: "chat,{id},{slug}.html", threadPage: "chat,{id},{slug},{page}.html",
		permalink: "jump,{id}.html",
		profile:   "person,{id}.html", service: "about,{slug}.html",
	}},
	"dash": {base: "/", pageOneAlias: true, paths: [...]string{
		boardFirst: "section-{id}.html", boardPage: "section-{id}-{page}.html", boardSorted: "section-{id}.html?sort=hot",
		threadFirst: "thread-{id}.html", threadPage: "thread-{id}-{page}.html",
		printView: "thread-{id}-print.html", reply: "reply-{id}.html",
		profile: "member-{id}.html", service: "{slug}.html",
	}},
	"dot": {base: "/", redirects: true, paths: [...]string{
		boardFirst: "groups/{slug}.{id}/", boardPage: "groups/{slug}.{id}/p{page}",
		threadFirst: "discussions/{slug}.{id}/", threadPage: "discussions/{slug}.{id}/p{page}",
		permalink: "messages/{id}/", reply: "discussions/{slug}.{id}/reply",
		profile: "people/{id}/", service: "pages/{slug}/",
	}},
	"message": {base: "/", opaque: true, paths: [...]string{
		boardFirst: "list/{id}", boardPage: "list/{id}?skip={offset}",
		threadFirst: "message/{token}", permalink: "message/{token}",
		printView: "plain/{token}", reply: "answer/{token}",
		profile: "user/{id}", service: "{slug}",
	}},
	"post": {base: "/", paths: [...]string{
		boardFirst: "board/{id}", boardPage: "board/{id}?page={page}",
		threadFirst: "topic/{id}", threadPage: "topic/{id}?page={page}",
		permalink: "post/{id}", printView: "print/{id}",
		profile: "user/{id}", service: "{slug}",
	}},
	"position": {base: "/", paths: [...]string{
		boardFirst: "category/{id}/{slug}", boardPage: "category/{id}/{slug}?page={page}",
		threadFirst: "topic/{id}/{slug}", threadPage: "topic/{id}/{slug}?page={page}",
		permalink: "topic/{thread}/{slug}/{place}",
		profile:   "user/{id}", service: "{slug}",
	}},
}

func (s *scheme) has(k kind) bool { return k == entry || k >= home || s.paths[k] != "" }

// adoptScheme gives the forum its own copy of its scheme, moved and renamed as the options ask.
func (f *Forum) adoptScheme() {
	s := *schemes[f.Scheme]
	directory, _ := cleanDirectory(f.Directory) // New has checked it
	s.base, s.session = cmp.Or(directory, f.rename(s.base)), f.rename(s.session)
	for k := range kinds {
		if k < home {
			f.templates[k] = s.base + f.rename(s.paths[k])
		} else {
			f.templates[k] = f.rename(outerPaths[k])
		}
	}
	f.scheme = &s
}
