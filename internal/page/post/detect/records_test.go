package detect

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/threadmill/threadmill/tree"
)

// Whole pages are tested in package posts. These tests pin the wrappers that a user reads.
func TestWrapperOfBestRun(t *testing.T) {
	texts := []string{"The chain slips whenever I stand up", "Measure it for wear before all else", "That was it, many thanks to you"}
	for _, c := range [][2]string{
		{`<div class="k"><p class="l"><a href="/u/%[1]s">%[1]s</a> <i>%[2]d April 2012</i></p><div class="m">%[3]s</div></div>`,
			`{record:div.k,fields:[{text:[div.m]},{author:[p.l > a,p.l]},{date:[p.l > i]}]}`},
		{`<h4 class="k"><a href="/u/%[1]s">%[1]s</a> <i>%[2]d April 2012</i></h4><div class="m">%[3]s</div>`,
			`{record:h4.k,span:1,fields:[{text:[div.m]},{author:[h4.k > a,h4.k]},{date:[h4.k > i]}]}`},
	} {
		var html strings.Builder
		for i, name := range []string{"ann", "bo", "cy"} {
			fmt.Fprintf(&html, c[0], name, i+1, texts[i])
		}
		runs := Measure(tree.ParsePage("http://wheels.example/", html.String(), time.Time{}, false)).Runs()
		if len(runs) == 0 {
			t.Fatalf("no run in %s", &html)
		}
		printed, _ := json.Marshal(runs[0].Layout.Wrapper().Source())
		if got := strings.NewReplacer(`"name":`, "", `,"paths"`, "", `"`, "", `\u003e`, ">").Replace(string(printed)); got != c[1] {
			t.Errorf("got  %s\nwant %s", got, c[1])
		}
	}
}
