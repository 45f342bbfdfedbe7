package gate_test

import (
	"testing"

	"github.com/threadmill/threadmill/internal/measure/synth"
	"github.com/threadmill/threadmill/internal/scan/gate"
)

func TestGeneratedForumsPass(t *testing.T) {
	pages, missed := 0, 0
	for seed := range 60 {
		for page := range synth.New(synth.Options{Seed: uint64(seed), Threads: 6, Lean: true}).Pages() {
			if page.Label.Type != "thread" && page.Label.Type != "index" {
				continue
			}
			if pages++; !gate.Pass(page.URL, []byte(page.HTML)) {
				missed++
				t.Log(page.URL, gate.Signals(page.URL, []byte(page.HTML)))
			}
		}
	}
	if pages == 0 || missed*100 > pages {
		t.Errorf("%d of %d pages were missed", missed, pages)
	}
}
