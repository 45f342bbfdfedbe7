package synth

import (
	"fmt"
	"html"
	"time"
)

// An item is a teaser, a comment or a product: the records that are no posts.
type item struct {
	link
	Date, Body, Price string
}

// fillOther is fill for the pages that are no entry, index or thread.
func (v *view) fillOther(r route) string {
	switch r.kind {
	case profile:
		member := v.memberRow(v.f.user(r.id))
		v.Title, v.Member = member.Name, &member
		return "profile"
	case home:
		v.fillHome()
		return "home"
	case article:
		v.fillArticle(r.id)
		return "article"
	case shop:
		v.fillShop(r.page)
		return "shop"
	case reply:
		v.Title = v.T("login")
	default:
		v.Title = v.T(services[r.id-1])
	}
	v.Text = v.T("notice")
	return "form"
}

func (f *Forum) headline(id int) string {
	r := newRandom(f.Seed, ofArticle, -id)
	return capitalize(f.words.expand("title", &r))
}

func published(article int) time.Time { return firstCapture.Add(-time.Duration(article) * 23 * day) }

func (v *view) fillHome() {
	v.Title = v.T("home")
	for _, other := range v.f.host {
		if other != v.f {
			v.Menu = append(v.Menu, link{other.path(route{kind: entry}), other.name})
		}
	}
	for id := 1; id <= articles; id++ {
		r := newRandom(v.f.Seed, ofArticle, id)
		v.Items = append(v.Items, item{
			link: v.link(route{kind: article, id: id}, v.f.headline(id)),
			Date: v.f.words.format(published(id), v.f.words.label("day")),
			Body: html.EscapeString(v.f.words.paragraph(&r)),
		})
	}
}

func (v *view) fillArticle(id int) {
	words, r := v.f.words, newRandom(v.f.Seed, ofArticle, id)
	v.Title = html.EscapeString(v.f.headline(id))
	for range 6 + r.below(6) {
		v.Text += "<p>" + html.EscapeString(words.paragraph(&r)+words.space+words.paragraph(&r)) + "</p>\n"
	}
	for i := range 2 + r.below(5) {
		v.Items = append(v.Items, item{
			link: link{Text: brand(&r)},
			Date: words.format(published(id).Add(time.Duration(i*300+r.below(300))*time.Minute), v.f.dateLayout),
			Body: html.EscapeString(words.paragraph(&r)),
		})
	}
}

func (v *view) fillShop(page int) {
	r := newRandom(v.f.Seed, ofShop, page)
	v.Title = v.T("shop")
	for range 9 {
		v.Items = append(v.Items, item{
			link:  link{Text: fmt.Sprintf("%s %d", brand(&r), 100+r.below(900))},
			Body:  html.EscapeString(v.f.words.sentence(&r)),
			Price: fmt.Sprintf("€%d.%02d", 4+r.below(200), r.below(100)),
		})
	}
	for other := 1; other <= shopPages; other++ {
		v.Tools = append(v.Tools, v.link(route{kind: shop, page: other}, itoa(other)))
	}
}
