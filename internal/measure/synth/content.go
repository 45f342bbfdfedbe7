package synth

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

const (
	day = 24 * time.Hour
	// history is how long before the first capture the first thread was opened.
	history = 3 * 365 * day
	// longestThread bounds the posts of a thread whose length is left to the seed.
	longestThread = 45
	// newReplies and newThreads are what a Later forum has gained.
	newReplies = 3
	newThreads = 3
	// firstPostID keeps the ids of posts apart from those of small forums' threads.
	firstPostID = 1000
	guests      = 4
	maxUsers    = 20_000
)

type board struct {
	id      int
	name    string
	about   string
	threads []int32 // the most recently active first
	posts   int
}

func (f *Forum) fillBoards() {
	names := f.words.rules["board"]
	r := newRandom(f.Seed, ofBoard, 0)
	first := r.below(len(names))
	f.boards = make([]board, min(f.Threads, 3+f.Threads/40, len(names)))
	for i := range f.boards {
		f.boards[i] = board{id: i + 1, name: names[(first+i)%len(names)], about: f.words.expand("about", &r)}
	}
	for id := 1; id <= f.threadCount(); id++ {
		t := f.thread(id)
		b := &f.boards[t.board-1]
		b.threads = append(b.threads, int32(id))
		b.posts += t.posts
	}
	for _, b := range f.boards {
		slices.SortFunc(b.threads, func(x, y int32) int {
			return cmp.Or(f.thread(int(y)).lastActive().Compare(f.thread(int(x)).lastActive()), cmp.Compare(y, x))
		})
	}
}

func (f *Forum) threadCount() int {
	if f.Later {
		return f.Threads + newThreads
	}
	return f.Threads
}

type thread struct {
	id, board, views int
	posts            int
	oldPosts         int // those written before the first capture
	opened           time.Time
	pace             time.Duration // between posts
}

func (f *Forum) thread(id int) thread {
	r := newRandom(f.Seed, ofThread, id)
	t := thread{id: id, board: 1 + r.skewed(len(f.boards)), posts: 1 + r.below(7)}
	if id <= len(f.boards) {
		t.board = id // no board is empty
	}
	if id%5 == 2 {
		t.posts = 13 + r.skewed(longestThread-13)
	}
	t.posts = cmp.Or(f.Posts, t.posts)
	t.views = t.posts*9 + r.below(900)
	if id > f.Threads {
		return t
	}
	t.oldPosts = t.posts
	slot := history / time.Duration(f.Threads+1)
	t.opened = firstCapture.Add(-2*day - history + slot*time.Duration(id-1) + slot/100*time.Duration(r.below(100)))
	room := firstCapture.Sub(t.opened) - day
	t.pace = min(time.Duration(20+r.skewed(4000))*time.Minute, room/time.Duration(t.posts))
	if f.Later && id%9 == 2 {
		t.posts += newReplies
	}
	return t
}

// timeOf returns when a post was written. Places count from 0.
func (t thread) timeOf(place int) time.Time {
	if place >= t.oldPosts {
		sinceCapture := day + time.Duration(t.id%97)*time.Hour + 6*day/time.Duration(t.posts-t.oldPosts)*time.Duration(place-t.oldPosts)
		return firstCapture.Add(sinceCapture).Truncate(time.Minute)
	}
	r := newRandom(uint64(t.id), ofPost, place)
	return t.opened.Add(t.pace*time.Duration(place) + t.pace/100*time.Duration(r.below(90))).Truncate(time.Minute)
}

func (t thread) lastActive() time.Time { return t.timeOf(t.posts - 1) }

func (f *Forum) title(threadID int) string {
	r := newRandom(f.Seed, ofTitle, threadID)
	return capitalize(f.words.expand("title", &r))
}

func pagesOf(items, perPage int) int { return (items + perPage - 1) / perPage }

// Each thread owns a range of post ids, so that an id tells its thread.
func (f *Forum) idsPerThread() int { return cmp.Or(f.Posts, longestThread) + newReplies }

func (f *Forum) postID(threadID, place int) int {
	return firstPostID + (threadID-1)*f.idsPerThread() + place
}

func (f *Forum) locate(postID int) (threadID, place int) {
	return 1 + (postID-firstPostID)/f.idsPerThread(), (postID - firstPostID) % f.idsPerThread()
}

type post struct {
	id, place int
	author    user
	at        time.Time
	quotes    int // the place of the post that it quotes, or -1
	edited    bool
	deeper    bool // it answers the post before it, in a layout that shows that
}

func (f *Forum) post(t thread, place int) post {
	p := post{id: f.postID(t.id, place), place: place, at: t.timeOf(place), quotes: -1}
	r := newRandom(f.Seed, ofPost, p.id)
	author := 1 + r.skewed(f.users)
	if r.oneIn(16) {
		author = f.users + 1 + r.below(guests)
	}
	p.author = f.user(author)
	if place > 0 && r.oneIn(5) {
		p.quotes = place - 1 - r.skewed(min(place, 12))
	}
	p.edited, p.deeper = r.oneIn(14), r.oneIn(2)
	return p
}

type user struct {
	id     int
	name   string
	guest  bool
	joined time.Time
	posts  int
}

// user spells the id in the language's name syllables, which no word of its
// texts combines, so names are distinct from each other and from the texts.
func (f *Forum) user(id int) user {
	r := newRandom(f.Seed, ofUser, id)
	u := user{id: id, guest: id > f.users, posts: 3 + r.skewed(2500)}
	u.joined = firstCapture.Add(-history - time.Duration(10+r.below(2000))*day)
	syllables := f.words.rules["syllable"]
	n := len(syllables)
	code := (id*nameStride + int(f.Seed%1000)) % (n * n * n)
	u.name = capitalize(syllables[code%n] + syllables[code/n%n] + syllables[code/n/n])
	if round := id / (n * n * n); round > 0 || r.oneIn(3) {
		u.name += fmt.Sprintf("%s%d", pick(&r, []string{"", "_"}), 100*round+10+r.below(90))
	}
	return u
}

// nameStride is a prime, so that stepping by it visits every name once.
const nameStride = 619
