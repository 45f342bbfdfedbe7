package job

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/threadmill/threadmill/archive"
	"github.com/threadmill/threadmill/crawl"
	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/site/fit"
	"github.com/threadmill/threadmill/internal/site/graph"
	"github.com/threadmill/threadmill/internal/site/merge"
	"github.com/threadmill/threadmill/internal/text/urls"
)

// linkGraph builds the graph of the site's resolved pages: of all links, or
// only of those that the regexes match, which takes a fraction of the time.
func (s *site) linkGraph(all bool) (*graph.Graph, error) {
	var drop []string
	for _, model := range s.models {
		drop = append(drop, model.URLs.DropParams...)
	}
	source := graph.Site{
		Pages:     merge.Pages(s.facts.Sorted()),
		Redirects: s.redirects, Clean: func(url string) string { return urls.Drop(url, drop) },
		Size: int(s.captures.Captures), TempDir: s.tempDir,
	}
	if !all {
		source.Keeps = func(link forum.Link) bool { return link.Kind != forum.OtherLink }
	}
	return graph.Build(source)
}

func (s *site) redirects(yield func(graph.Redirect, error) bool) {
	for entry, err := range s.captures.All() {
		if err != nil {
			yield(graph.Redirect{}, err)
			return
		}
		if entry.Best && entry.Status != http.StatusOK && entry.Location != "" {
			page := crawl.PageOf(&archive.Response{URL: entry.URL, Status: entry.Status, Location: entry.Location})
			if !yield(graph.Redirect{From: entry.URL, To: page.Redirect}, nil) {
				return
			}
		}
	}
}

// scopeOf returns the base path that a forum's crawls keep to. It is empty for
// the only forum of a site, whose crawls may go anywhere on it.
func (s *site) scopeOf(model forum.Model) string {
	if len(s.models) > 1 {
		return model.BasePath
	}
	return ""
}

// forumOf returns the place among the models of the one with the longest scope that holds a URL, or -1.
func (s *site) forumOf(url string) int {
	_, target := urls.Split(url)
	best := -1
	for i, model := range s.models {
		rest, ok := strings.CutPrefix(target, strings.TrimSuffix(s.scopeOf(model), "/"))
		if ok && (rest == "" || rest[0] == '/' || rest[0] == '?') && (best < 0 || len(model.BasePath) > len(s.models[best].BasePath)) {
			best = i
		}
	}
	return best
}

func (s *site) replayer(g *graph.Graph, model int) fit.Replayer {
	return fit.Replayer{Graph: g, BasePath: s.models[model].BasePath, Holds: func(url string) bool { return s.forumOf(url) == model }}
}

// walk replays each forum's regexes.
func (s *site) walk() error {
	s.walks = make([]*graph.Walk, len(s.models))
	if s.captures.URLs < minReplayedPages || !slices.ContainsFunc(s.models, func(m forum.Model) bool { return m.URLs.Entry != "" }) {
		return nil
	}
	g, err := s.linkGraph(false)
	if err != nil {
		return err
	}
	defer g.Close()
	for i, model := range s.models {
		if s.walks[i], err = s.replayer(g, i).Walk(model.URLs, nil); err != nil {
			return err
		}
	}
	return nil
}

// repairedModels returns the models with better regexes, or nil if there are none.
func (s *site) repairedModels(ctx context.Context) (repaired []forum.Model, _ error) {
	needsRepair := func(w *graph.Walk) bool { return w != nil && fit.NeedsRepair(w) }
	if s.isRuled() || !slices.ContainsFunc(s.walks, needsRepair) {
		return nil, nil
	}
	g, err := s.linkGraph(true)
	if err != nil {
		return nil, err
	}
	defer g.Close()
	for i, model := range s.models {
		if !needsRepair(s.walks[i]) || ctx.Err() != nil {
			continue
		}
		regexes, changed, err := s.replayer(g, i).Repair(model.URLs)
		if err != nil {
			return nil, err
		}
		if changed {
			if repaired == nil {
				repaired = slices.Clone(s.models)
			}
			repaired[i].URLs = regexes
		}
	}
	return repaired, ctx.Err()
}
