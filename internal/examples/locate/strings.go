package locate

import (
	"strconv"
	"unicode/utf8"
)

// CommonPrefix returns the whole characters with which both a and b start.
func CommonPrefix(a, b string) string {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	for n > 0 && n < len(a) && !utf8.RuneStart(a[n]) {
		n--
	}
	return a[:n]
}

// CommonSuffix returns the whole characters with which both a and b end.
func CommonSuffix(a, b string) string {
	n := 0
	for n < min(len(a), len(b)) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	for n > 0 && !utf8.RuneStart(a[len(a)-n]) {
		n--
	}
	return a[len(a)-n:]
}

// quoteRunes is enough of a text for a person to know it again.
const quoteRunes = 50

// Quote quotes the start of a text for a message.
func Quote(text string) string {
	count := 0
	for at := range text {
		if count++; count > quoteRunes {
			return strconv.Quote(text[:at] + "…")
		}
	}
	return strconv.Quote(text)
}
