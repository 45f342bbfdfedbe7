package inspect

import (
	"net/http"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/output/table"
	"github.com/threadmill/threadmill/internal/page/observe"
	"github.com/threadmill/threadmill/internal/site/check"
	"github.com/threadmill/threadmill/internal/site/fact"
	"github.com/threadmill/threadmill/internal/text/urls"
)

// A Verdict is what the checks say of one forum.
type Verdict struct {
	BasePath string
	Quality  *float64
	Warnings []string
}

// readRun takes the models, the verdicts and the page's row from a run of its site.
func (e *Explanation) readRun(dir string) error {
	for row, err := range table.Sites.Read(dir) {
		if err != nil {
			return err
		}
		e.Verdicts = append(e.Verdicts, Verdict{row.BasePath, row.Quality, row.Warnings})
		if e.Given {
			continue
		}
		models, err := observe.ParseModels("the learned model", []byte(row.Model))
		if err != nil {
			return err
		}
		e.Models, e.Blank = append(e.Models, models...), row.Pages == 0
	}
	key := urls.Key(e.URL)
	for row, err := range table.Pages.Read(dir) {
		if err != nil {
			return err
		}
		if urls.Key(row.URL) == key {
			e.Resolved = &row
		}
	}
	return nil
}

// checkAlone judges a page by its own evidence, as a run does for a site of one page.
func (e *Explanation) checkAlone(symptom check.Symptom) {
	models := e.Models
	if len(models) == 0 {
		if symptom.LooksLikeForum() {
			e.Verdicts = []Verdict{{BasePath: "/", Warnings: []string{symptom.Warning()}}}
			e.Models, e.Blank = []forum.Model{{Version: forum.ModelVersion, Site: urls.Site(e.URL), BasePath: "/"}}, true
		}
		return
	}
	if e.Page.Type == forum.IndexPage || e.Page.Type == forum.EntryPage {
		return // it is no fault of an index that it has no posts
	}
	tally := check.New(models).Of(e.Page.BasePath)
	tally.SetSymptom(symptom)
	tally.AddPage(&fact.Fact{Source: fact.Source{URL: e.URL, Status: http.StatusOK}, Page: e.Page})
	result := tally.Result()
	e.Verdicts = []Verdict{{e.Page.BasePath, result.Quality, result.Warnings}}
}
