package score

import (
	"iter"
	"slices"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/measure/truth"
	"github.com/threadmill/threadmill/internal/output/table"
)

// Results scores a run's posts and pages against the truth, and with them the
// other tools' predictions and crawls. Only the rows of the sites that the
// Reference names are held in memory.
func (r *Reference) Results(posts iter.Seq2[table.Post, error], pages iter.Seq2[table.Page, error]) ([]table.Metric, error) {
	if r == nil {
		return nil, nil
	}
	ownPages, err := r.collectPages(pages)
	if err != nil {
		return nil, err
	}
	rows := r.scoreOtherCrawls(ownPages)
	labelsPosts := r.labelsPosts()
	ownPosts := map[string][]*post{}
	if labelsPosts {
		if ownPosts, err = r.collectPosts(posts); err != nil {
			return nil, err
		}
	}
	for _, site := range sortedKeys(r.truth) {
		s := sheet{pattern: table.Metric{Site: site, Basis: Measured}}
		score := func(method string, posts []*post, pages []truth.Label) {
			if labelsPosts {
				scorePosts(&s, method, r.truth[site], posts, r.Match())
			}
			scorePageTypes(&s, method, r.truth[site], pages)
		}
		score(Own, ownPosts[site], ownPages[site])
		for _, method := range sortedKeys(r.predictions) {
			predicted := r.predictions[method][site]
			score(method, newPostSet(predicted).all, predicted)
		}
		rows = append(rows, s.rows...)
	}
	return rows, nil
}

func (r *Reference) labelsPosts() bool {
	for _, labels := range r.truth {
		if slices.ContainsFunc(labels, func(label truth.Label) bool { return len(label.Posts) > 0 }) {
			return true
		}
	}
	return false
}

func (r *Reference) collectPosts(rows iter.Seq2[table.Post, error]) (map[string][]*post, error) {
	bySite := map[string][]*post{}
	for row, err := range rows {
		if err != nil {
			return nil, err
		}
		if r.truth[row.Site] == nil {
			continue
		}
		p := &post{words: truth.NewBag(row.Text), url: urlKey(row.PageURL), thread: row.ThreadID, position: int(row.Position)}
		p.Author = row.Author
		if row.PostedAt != nil {
			p.Date = table.Time(*row.PostedAt).Format(truth.DateLayout)
		}
		for _, quote := range row.Quotes {
			p.Quotes = append(p.Quotes, quote.Text)
		}
		bySite[row.Site] = append(bySite[row.Site], p)
	}
	return bySite, nil
}

func (r *Reference) collectPages(rows iter.Seq2[table.Page, error]) (labelsBySite, error) {
	named := map[string]bool{}
	for _, bySite := range r.fetches {
		for site := range bySite {
			named[site] = true
		}
	}
	if len(named)+len(r.truth) == 0 {
		return nil, nil
	}
	bySite := labelsBySite{}
	for row, err := range rows {
		if err != nil {
			return nil, err
		}
		if named[row.Site] || r.truth[row.Site] != nil {
			bySite[row.Site] = append(bySite[row.Site], truth.Label{
				URL: row.URL, Type: forum.PageType(row.PageType), Board: truth.ID(row.BoardID), Thread: truth.ID(row.ThreadID),
				Page: int(row.PageNumber), Variant: row.DuplicateOf != "",
			})
		}
	}
	return bySite, nil
}

// scoreOtherCrawls counts every line of a list as a fetch, also a repeat or a
// URL that the archive lacks, since the tool did make that request.
func (r *Reference) scoreOtherCrawls(own labelsBySite) []table.Metric {
	var s sheet
	for _, method := range sortedKeys(r.fetches) {
		for _, site := range sortedKeys(r.fetches[method]) {
			m := bestCrawlMap(r.truth[site], withoutEchoes(own[site]))
			s.pattern = table.Metric{Site: site, Task: TaskCrawl, Method: method, Basis: m.basis}
			m.scoreFetches(&s, r.fetches[method][site])
		}
	}
	return s.rows
}

// withoutEchoes drops print views, which the pages table shows as pages without
// a number in a thread that has numbered ones.
func withoutEchoes(pages []truth.Label) []truth.Label {
	numbered := map[truth.ID]bool{}
	for _, page := range pages {
		if page.Type == forum.ThreadPage && page.Page > 0 {
			numbered[page.Thread] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(pages), func(page truth.Label) bool {
		return page.Type == forum.ThreadPage && page.Page == 0 && numbered[page.Thread]
	})
}

// scorePageTypes takes an entry page for an index, and leaves echoes out. A
// labelled page that the method does not list counts as typed "other".
func scorePageTypes(s *sheet, method string, labels, found []truth.Label) {
	typesOf := func(labels []truth.Label) map[string]forum.PageType {
		types := map[string]forum.PageType{}
		for _, label := range labels {
			if label.Type == forum.EntryPage {
				label.Type = forum.IndexPage
			}
			// Of several captures, one that shows a forum page beats an error page.
			if key := urlKey(label.URL); !label.Echo && (types[key] == "" || types[key] == forum.OtherPage) {
				types[key] = label.Type
			}
		}
		return types
	}
	wanted, given := typesOf(labels), typesOf(found)
	for i, kind := range []forum.PageType{forum.IndexPage, forum.ThreadPage} {
		var t tally
		for url := range wanted {
			if given[url] == kind {
				t.found++
			}
			if wanted[url] == kind {
				t.check(given[url] == kind)
			}
		}
		s.about([]string{TaskIndexPages, TaskThreadPages}[i], method)
		s.retrieval(t)
	}
}
