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
	"github.com/threadmill/threadmill/internal/output/table"
	"github.com/threadmill/threadmill/internal/page/observe"
	"github.com/threadmill/threadmill/internal/page/post"
	"github.com/threadmill/threadmill/internal/scan/gate"
	"github.com/threadmill/threadmill/internal/site/check"
	"github.com/threadmill/threadmill/internal/site/fit"
	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/tree"
)

// A Request names the page to explain.
type Request struct {
	Responses iter.Seq[*archive.Response]
	// Run runs the job on one site of the same input, and shows its output folder to read.
	Run func(site string, read func(dir string) error) error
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
	// Blank says that nothing could be learned, so that the model is one to fill in.
	Blank    bool
	Verdicts []Verdict
	// Resolved is the page's row in a run of its whole site, if there was one.
	Resolved *table.Page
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
	page, err := e.find(r)
	if err != nil {
		return nil, err
	}
	site, alone := urls.Site(page.URL), e.SitePages == 1 || r.Alone
	e.Models, e.Given = r.Models[site]
	if !alone {
		if err := r.Run(site, e.readRun); err != nil {
			return nil, err
		}
	} else if !e.Given {
		e.Models = fit.Learn([]*tree.Page{page})
	}
	if err := e.read(page); err != nil {
		return nil, err
	}
	if alone {
		e.checkAlone(check.SymptomOf([]*tree.Page{page}))
	}
	return e, nil
}

func (e *Explanation) read(page *tree.Page) error {
	e.Candidates = post.Explain(page)
	if len(e.Models) == 0 || e.Blank {
		e.Page = forum.Page{Type: forum.OtherPage, Lang: page.Lang()}
		e.Reason = "no page that was read shows posts, or a list of threads or boards"
		return nil
	}
	site, err := observe.New(e.Models)
	if err == nil {
		e.Page, e.Reason = site.Explain(page)
	}
	return err
}

func isPage(r *archive.Response) bool { return r.HTML && r.Status == http.StatusOK }

// find returns the latest capture of the page.
func (e *Explanation) find(r Request) (*tree.Page, error) {
	var page *tree.Page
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
		if isWanted && (page == nil || response.CapturedAt.After(page.CapturedAt)) {
			page = tree.ParsePage(url, response.Text(), response.CapturedAt, response.Truncated)
			e.URL, e.CapturedAt, e.Cut = url, page.CapturedAt, page.Truncated || page.Cut()
			e.GatePassed, e.Signals = gate.Pass(url, response.Body), gate.Signals(url, response.Body)
		}
	}
	switch {
	case page != nil:
		return page, nil
	case missing != nil:
		return nil, missing
	case r.URL == "":
		return nil, errors.New("the input holds no HTML page")
	}
	return nil, fmt.Errorf("the input has no capture of %s; it has %d other pages of that site", r.URL, e.SitePages)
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
