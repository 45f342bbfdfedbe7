package mask

import (
	"testing"

	"github.com/threadmill/threadmill/internal/output/table"
)

func TestStylesHideNothingFromTheMask(t *testing.T) {
	for _, c := range [][3]string{
		{"Write to ann@wheels.org now", "Write to **ann@wheels.org** now", "Write to **[email]** now"},
		{"Write to ann@wheels.org now", "Write to ann@[wheels.org](http://wheels.org/) *now*", "Write to [email] now"},
		{"Tel: +44 20 7946 0123", "Tel: +44 20 **7946** 0123", "Tel: [phone]"},
		{"IP 93.184.216.34", "IP 93.184.216.~~34~~", "IP [ip]"},
	} {
		if got := post(table.Post{Text: c[0], Markdown: c[1]}).Markdown; got != c[2] {
			t.Errorf("%s: got %q, want %q", c[1], got, c[2])
		}
	}
}
