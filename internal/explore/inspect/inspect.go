// Package inspect explains what a run makes of one page: why the gate lets it
// through, its type and place, the wrapper that reads it, and its posts.
package inspect

import (
	"errors"
	"fmt"
	"iter"
	"net/http"
	"time"

	"github.com/threadmill/threadmill/archive"
	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/page/observe"
	"github.com/threadmill/threadmill/internal/page/post"
	"github.com/threadmill/threadmill/internal/scan/gate"
	"github.com/threadmill/threadmill/internal/site/fit"
	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/tree"
)

// A Request names the page to explain.
type Request struct {
	// Responses yields the input. It is read again for each round of the sample.
	Responses iter.Seq[*archive.Response]
	// URL is the page's. If it is empty, the first HTML page is taken.
	URL string
	// Saved says that the input is one saved page, and URL where it came from.
	Saved bool
	// Alone keeps the other pages of the site out of the model.
	Alone bool
	// Models holds a user's models by site. A site that has any is not learned.
	Models map[string][]forum.Model
}

// An Explanation is what was made of a page, and why.
type Explanation struct {
	URL        string
	CapturedAt time.Time
	// Cut says that the capture or the parser's limits left a part of the page out.
	Cut bool
	// SitePages counts the input's HTML pages from the page's site.
	SitePages  int
	GatePassed bool
	Signals    []string
	// Models are those of the page's site. Given says that a user supplied them.
	Models []forum.Model
	Given  bool
	// Reason says why the page has its type.
	Reason string
	Page   forum.Page
	// Candidates tells which records looked like posts on the page alone, and
	// why each was kept or rejected.
	Candidates []string
}

// Explain finds the requested page and reads it as a run does.
func Explain(r Request) (*Explanation, error) {
	e := &Explanation{}
	page, sampler, err := e.find(r)
	if err != nil {
		return nil, err
	}
	if e.Models, e.Given = r.Models[urls.Site(page.URL)]; !e.Given {
		sample := []*tree.Page{page}
		if e.SitePages > 1 && !r.Alone {
			sample = drawSample(r.Responses, sampler)
		}
		e.Models = fit.Learn(sample)
	}
	e.Candidates = post.Explain(page)
	if len(e.Models) == 0 {
		e.Page = forum.Page{Type: forum.OtherPage, Lang: page.Lang()}
		e.Reason = "no page that was read shows posts, or a list of threads or boards"
		return e, nil
	}
	site, err := observe.New(e.Models)
	if err != nil {
		return nil, err
	}
	e.Page, e.Reason = site.Explain(page)
	return e, nil
}

func isPage(r *archive.Response) bool { return r.HTML && r.Status == http.StatusOK }

// find returns the latest capture of the page, and a sampler that has seen its site.
func (e *Explanation) find(r Request) (*tree.Page, *fit.Sampler, error) {
	var page *tree.Page
	var sampler fit.Sampler
	wanted, missing := r.URL, error(nil)
	for response := range r.Responses {
		url := response.URL
		if r.Saved && r.URL != "" {
			url = r.URL
		}
		if wanted == "" && isPage(response) {
			wanted = url
		}
		if wanted == "" || urls.Site(url) != urls.Site(wanted) {
			continue
		}
		isWanted := urls.Key(url) == urls.Key(wanted)
		if !isPage(response) {
			if isWanted {
				missing = whyNoPage(response)
			}
			continue
		}
		e.SitePages++
		sampler.Add(url)
		if isWanted && (page == nil || response.CapturedAt.After(page.CapturedAt)) {
			page = tree.ParsePage(url, response.Text(), response.CapturedAt, response.Truncated)
			e.URL, e.CapturedAt, e.Cut = url, page.CapturedAt, page.Truncated || page.Cut()
			e.GatePassed, e.Signals = gate.Pass(url, response.Body), gate.Signals(url, response.Body)
		}
	}
	switch {
	case page != nil:
		return page, &sampler, nil
	case missing != nil:
		return nil, nil, missing
	case r.URL == "":
		return nil, nil, errors.New("the input holds no HTML page")
	}
	return nil, nil, fmt.Errorf("the input has no capture of %s; it has %d other pages of that site", r.URL, e.SitePages)
}

func whyNoPage(r *archive.Response) error {
	switch {
	case r.Location != "":
		return fmt.Errorf("%s redirects to %s", r.URL, r.Location)
	case r.Status != http.StatusOK:
		return fmt.Errorf("%s was answered with HTTP status %d, so it is not read", r.URL, r.Status)
	}
	return fmt.Errorf("%s is not HTML, but %q", r.URL, r.ContentType)
}

// sampleRounds is the first sample and the three that complete it.
const sampleRounds = 4

func drawSample(responses iter.Seq[*archive.Response], sampler *fit.Sampler) []*tree.Page {
	var sample []*tree.Page
	next := sampler.Sample()
	for round := 0; round < sampleRounds && len(next) > 0; round++ {
		wanted := map[string]bool{}
		for _, url := range next {
			wanted[urls.Key(url)] = true
		}
		start := len(sample)
		for r := range responses {
			if key := urls.Key(r.URL); wanted[key] && isPage(r) {
				sample = append(sample, tree.ParsePage(r.URL, r.Text(), r.CapturedAt, r.Truncated))
				if delete(wanted, key); len(wanted) == 0 {
					break
				}
			}
		}
		next = sampler.More(sample[start:])
	}
	return sample
}
