package treepath

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/threadmill/threadmill/tree"
)

// Learning is tested by the cases of package classes. This tests each key that a
// person may write in a field.
func TestFieldsWrittenByHand(t *testing.T) {
	page := tree.ParsePage("https://example.org/list/", `<h2>Heading</h2>
		<div class=row>lead <b>bold</b> by ann, <i>late</i><br>second <a href="../u/1">link</a><p>bo wrote:</p><blockquote>old</blockquote></div>
		<h2>Later</h2>`, time.Time{}, false)
	for field, want := range map[string]string{
		`"paths": ["u", "b"]`:                                                                     "bold",
		`"paths": ["a"], "attr": "href"`:                                                          "../u/1",
		`"paths": ["a"], "attr": "href", "absolute": true`:                                        "https://example.org/u/1",
		`"paths": ["> div"], "until": "tag"`:                                                      "lead",
		`"paths": ["> div"], "until": "line"`:                                                     "lead bold by ann, late",
		`"paths": ["b"], "take": "following", "until": "line"`:                                    "by ann, late",
		`"paths": ["a"], "take": "preceding", "until": "tag"`:                                     "second",
		`"paths": ["> div"], "after": "by ", "before": ","`:                                       "ann",
		`"paths": ["> div"], "after": "absent"`:                                                   "",
		`"paths": ["h2"], "outer": true`:                                                          "Heading",
		`"paths": ["> div"], "without": ["b", "i", "blockquote"], "without_lead": ["blockquote"]`: "lead by ann, second link",
	} {
		var w Wrapper
		source := `{"layouts": [{"record": "div.row", "fields": [{"name": "key", "paths": ["b"]}, {"name": "value", ` + field + `}]}]}`
		if err := json.NewDecoder(strings.NewReader(source)).Decode(&w); err != nil {
			t.Fatal(err)
		}
		if err := w.Prepare([]string{"key", "value"}); err != nil {
			t.Fatal(err)
		}
		if got := w.Extract(page); len(got) != 1 || got[0][1].Text != want {
			t.Errorf("%s gives %q, want %q", field, got, want)
		}
	}
}
