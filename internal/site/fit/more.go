package fit

import (
	"cmp"
	"maps"
	"slices"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/page/mail"
	"github.com/threadmill/threadmill/internal/page/navigation"
	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/tree"
)

// A need is a kind of page that learning wants, in one directory and URL shape.
type need struct {
	role  role
	where string
}

func (n need) compare(other need) int {
	return cmp.Or(cmp.Compare(n.role, other.role), cmp.Compare(n.where, other.where))
}

type role int

const (
	entryRole role = iota
	boardRole
	threadRole
	flipRole
	sequelRole
)

// quotas says how many pages fill a need. Three boards show what varies in
// their URLs, and eight threads most of what varies in the markup of posts.
var quotas = [...]int{entryRole: 3, boardRole: 4, threadRole: 8, flipRole: 2, sequelRole: 1}

// maxWaiting bounds the URLs kept for one need, and maxNeeds the needs.
const (
	maxWaiting = 32
	maxNeeds   = 256
)

// rounds is what a Sampler remembers between calls of More.
type rounds struct {
	// asked maps the key of each URL that was named to its need.
	asked   map[string]need
	have    map[string]bool
	filled  map[need]int
	waiting map[need][]string
	// lists has a list of each mail archive that was seen.
	lists []mail.Place
}

// More takes the pages that were added to the sample since the last call, and
// returns the URLs that should be added next: the entry, some boards, some of
// the threads that those list, and later pages of both. It names no permalinks
// or sort orders, no URL twice, and nothing once it has enough. The caller
// skips the URLs that it cannot supply. Three rounds complete a sample.
func (s *Sampler) More(pages []*tree.Page) []string {
	r := &s.rounds
	if r.have == nil {
		*r = rounds{map[string]need{}, map[string]bool{}, map[need]int{}, map[need][]string{}, nil}
	}
	samples := openAll(distinct(pages), nil)
	for _, page := range samples {
		key := urls.Key(page.Self())
		if n, ok := r.asked[key]; ok && !r.have[key] {
			r.filled[n]++
		}
		r.have[key] = true
	}
	for _, page := range samples {
		if !r.followMail(page) {
			r.follow(page)
		}
	}
	for _, page := range samples {
		r.followLists(page)
	}
	var next []string
	for _, n := range slices.SortedFunc(maps.Keys(r.waiting), need.compare) {
		for wanted := quotas[n.role] - r.filled[n]; wanted > 0 && len(r.waiting[n]) > 0; r.waiting[n] = r.waiting[n][1:] {
			url := r.waiting[n][0]
			if _, asked := r.asked[urls.Key(url)]; !asked && !r.have[urls.Key(url)] {
				r.asked[urls.Key(url)], next = n, append(next, url)
				wanted--
			}
		}
	}
	return next[:min(len(next), maxSamplePages)]
}

func (r *rounds) want(role role, url string) {
	n := need{role, topDirectory(url)}
	if role != entryRole {
		n.where += urls.Outline(url)
	}
	if urls.HasNumber(n.where) && urls.Parse(url, "").Base == "/" {
		n.where = urls.Outline(url) // the directory is the thread's own
	}
	r.wantAs(role, n.where, url)
}

func (r *rounds) wantAs(role role, where, url string) {
	n := need{role, where}
	waiting, known := r.waiting[n]
	if len(waiting) < maxWaiting && (known || len(r.waiting) < maxNeeds) && !slices.Contains(waiting, url) {
		r.waiting[n] = append(waiting, url)
	}
}

// follow notes the links of a page that lead to what learning needs.
func (r *rounds) follow(s *sample) {
	if s.own.Kind == urls.Aside || s.own.Echo {
		return
	}
	if s.own.Kind != urls.Thread {
		s.readLists()
	}
	if len(s.lists) == 0 {
		s.place = s.Locate(forum.ThreadPage)
	}
	entries := s.Entries()
	for _, url := range entries[:min(len(entries), 2)] {
		r.want(entryRole, url)
	}
	for _, crumb := range slices.Backward(s.Ancestors(s.place, "")) {
		r.want(boardRole, crumb.URL)
	}
	for _, list := range s.lists {
		r.followList(list)
	}
	if s.own.Jump || urls.HasView(s.Self()) {
		return
	}
	if i := slices.IndexFunc(s.place.Pages, func(p navigation.PageLink) bool { return p.Number > 1 }); i >= 0 {
		r.want(flipRole, s.place.Pages[i].URL)
	} else if sequels := s.Sequels(s.place.First); len(sequels) > 0 && s.place.Flip == nil && !s.own.Vague {
		r.want(sequelRole, sequels[0])
	}
}

// followList wants a few rows of a list, the largest first: they have later pages.
func (r *rounds) followList(list navigation.List) {
	const rowsPerList = 4
	rows := slices.Clone(list.Rows)
	slices.SortStableFunc(rows, func(a, b navigation.Row) int { return cmp.Compare(b.Size(), a.Size()) })
	role := threadRole
	if list.Kind == urls.Board {
		role = boardRole
	}
	for i := range min(len(rows), rowsPerList) {
		row := rows[i]
		if i >= rowsPerList/2 {
			row = rows[i*len(rows)/rowsPerList]
		}
		if a := urls.Parse(row.Link.URL, row.Link.Anchor); !a.Jump {
			r.want(role, row.Link.URL)
		} else if !a.Vague {
			r.want(role, a.First)
		}
	}
}
