// Package signature knows the marks by which one post shows its signature: a
// class name, or a rule above it. Package detect adds what aligned posts show.
package signature

import (
	"strings"

	"github.com/threadmill/threadmill/internal/page/hints"
)

// IsNamed reports whether class names call a box a signature, and not a post's text too.
func IsNamed(class hints.Class) bool { return class.Has(hints.Signature) && !class.Has(hints.Body) }

const (
	// Forum software draws its rule with 17 or 18 underscores; people who
	// divide their text tend to draw longer ones.
	minRule, maxRule = 15, 20
	// maxSignature is the longest text, in bytes, that a rule alone makes a signature.
	maxSignature = 600
)

// IsRule reports whether a line is the rule over a signature.
func IsRule(line string) bool {
	line = strings.TrimSpace(line)
	return line == "--" || len(line) >= minRule && len(line) <= maxRule && strings.Trim(line, "_") == ""
}

// Cut splits a text at the rule over its signature. A rule on the first line divides nothing.
func Cut(text string) (own, signature string, found bool) {
	at := 0
	for line := range strings.Lines(text) {
		if len(text)-at <= maxSignature && IsRule(line) {
			if at == 0 {
				break
			}
			return strings.TrimSpace(text[:at]), WithoutRule(text[at:]), true
		}
		at += len(line)
	}
	return text, "", false
}

// WithoutRule returns a signature without the rule at its top.
func WithoutRule(signature string) string {
	if line, rest, _ := strings.Cut(signature, "\n"); strings.Trim(line, "_- ") == "" {
		return strings.TrimSpace(rest)
	}
	return signature
}
