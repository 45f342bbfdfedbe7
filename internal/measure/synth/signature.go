package synth

import (
	"html"
	"strings"
)

// signature returns a user's signature, a line at a time.
func (f *Forum) signature(u user) []string {
	r := newRandom(f.Seed, ofUser, -u.id)
	signs, lines := !u.guest && r.oneIn(3), 1
	if f.Signatures != "" {
		// Only repetition gives such a signature away, so it goes to those who write most.
		signs, lines = u.id <= f.users/4, 1+u.id%2
	}
	if !signs {
		return nil
	}
	signature := make([]string, lines)
	for i := range signature {
		signature[i] = capitalize(f.words.expand("signature", &r))
	}
	return signature
}

var typedRules = []string{"--", "____________________", "-----"}

// typedSignature returns a user's signature in the markup of any other last paragraph.
func (f *Forum) typedSignature(u user) string {
	lines := f.signature(u)
	if lines == nil {
		return ""
	}
	if f.Signatures == "ruled" {
		r := newRandom(f.Seed, ofSignature, u.id)
		lines = append([]string{pick(&r, typedRules)}, lines...)
	}
	markup := strings.ReplaceAll(html.EscapeString(strings.Join(lines, "\n")), "\n", "<br>\n")
	if f.Layout == "table" {
		return "<br>\n<br>\n" + markup
	}
	return "\n<p>" + markup + "</p>"
}
