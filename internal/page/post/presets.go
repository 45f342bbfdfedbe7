package post

import (
	_ "embed"
	"encoding/json"
	"slices"
	"sync"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/page/post/detect"
	"github.com/threadmill/threadmill/internal/page/wrapper"
	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/tree"
)

// A preset is the template that learning gives on the stock theme of widespread
// software. It only saves time: most sites in a crawl have a page or two, and
// learning from one costs five times as much as reading it.
//
//go:embed presets.json
var presetsJSON []byte

var presets = sync.OnceValue(func() []*template {
	var sources []forum.Template
	var compiled Templates
	err := json.Unmarshal(presetsJSON, &sources)
	if err == nil {
		compiled, err = Compile(sources)
	}
	if err != nil {
		panic("presets.json: " + err.Error())
	}
	return compiled.list
})

const (
	// maxPresetPages is the most pages for which a preset stands in for learning.
	maxPresetPages   = 3
	presetConfidence = 0.99
)

// fitPreset returns a preset that reads every page in full, with what it finds there.
func fitPreset(pages []*tree.Page) (*template, []pageOutlines) {
	if len(pages) == 0 || len(pages) > maxPresetPages {
		return nil, nil
	}
	for _, p := range pages {
		if _, path := urls.Split(p.URL); !urls.MentionsThread(path) {
			return nil, nil
		}
	}
	for _, preset := range presets() {
		t := *preset
		var found []pageOutlines
		for _, p := range pages {
			outlines := t.outlines(p)
			if !t.readsInFull(p, outlines) {
				break
			}
			found = append(found, pageOutlines{p, outlines})
		}
		if len(found) == len(pages) {
			t.order, t.confidence = settleOrder(found), presetConfidence
			return &t, found
		}
	}
	return nil, nil
}

// readsInFull reports a page on which each record gave a post with its
// byline, and the first text in the markup of a post belongs to the first post.
// A theme that moves a field, or sets the opening post apart, fails that and is learned.
func (t *template) readsInFull(p *tree.Page, outlines []outline) bool {
	if len(outlines) == 0 || len(outlines) != len(t.posts.Records(p.Tree)) {
		return false
	}
	above := wrapper.Record{Tree: p.Tree, End: outlines[0].Start}
	return above.First(t.posts.Field(detect.TextField).Paths...) == tree.None &&
		!slices.ContainsFunc(outlines, func(o outline) bool { return o.author == "" || o.date == nil })
}
