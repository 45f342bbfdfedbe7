// Package charset converts pages to UTF-8. Declarations are wrong on about one
// page in ten, so the bytes come first: text in another charset is almost never
// valid UTF-8 by chance.
package charset

import (
	"bytes"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"
)

// declarationReach is how far into a page a <meta> is looked for. The standard
// says 1,024 bytes, but scripts and comments often push it further.
const declarationReach = 16 << 10

// Decode returns body as valid UTF-8 with no byte order mark.
func Decode(body []byte, contentType string) string {
	text := dropCutRune(bytes.TrimPrefix(body, []byte("\uFEFF")))
	if utf8.Valid(text) && !isSevenBitCoded(text) {
		return string(text)
	}
	if e := choose(body, contentType); e != unicode.UTF8 {
		if decoded, err := e.NewDecoder().Bytes(body); err == nil {
			text = decoded
		}
	}
	return strings.ToValidUTF8(strings.TrimPrefix(string(text), "\uFEFF"), "\uFFFD")
}

// dropCutRune removes the first bytes of a character whose others were cut off.
func dropCutRune(text []byte) []byte {
	for start := len(text) - 1; start >= 0 && start > len(text)-utf8.UTFMax; start-- {
		if utf8.RuneStart(text[start]) {
			if !utf8.FullRune(text[start:]) {
				return text[:start]
			}
			break
		}
	}
	return text
}

// isSevenBitCoded spots the two charsets whose text passes for UTF-8.
func isSevenBitCoded(text []byte) bool { return utf16Order(text) != nil || isISO2022JP(text) }

func isISO2022JP(text []byte) bool {
	at := bytes.IndexByte(text, 0x1b)
	return at >= 0 && bytes.Contains(text[at:], []byte("\x1b$B")) && !bytes.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })
}

// utf16Order knows UTF-16 by its byte order mark, or by the "<" that starts a page.
func utf16Order(body []byte) encoding.Encoding {
	switch string(body[:min(len(body), 2)]) {
	case "\xff\xfe", "<\x00":
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case "\xfe\xff", "\x00<":
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return nil
}

// choose picks the charset of a body that is not valid UTF-8.
func choose(body []byte, contentType string) encoding.Encoding {
	if e := utf16Order(body); e != nil {
		return e
	}
	if isISO2022JP(body) {
		return japanese.ISO2022JP
	}
	good, bad := countSequences(body)
	if good > 2*bad { // UTF-8 with stray bytes, as when a site cuts a title mid-character
		return unicode.UTF8
	}
	western := false
	for _, e := range []encoding.Encoding{inHeader(contentType), inPage(body)} {
		switch {
		case e == nil:
		case e == charmap.Windows1252: // what servers say when nobody told them
			western = true
		case e != unicode.UTF8, good >= bad:
			return e
		}
	}
	sample := sampleWords(body)
	if western && !isDense(sample) {
		return charmap.Windows1252
	}
	return detect(sample)
}

// countSequences counts the valid multi-byte characters and the invalid bytes.
func countSequences(body []byte) (good, bad int) {
	for at := 0; at < len(body); at++ {
		if body[at] < utf8.RuneSelf {
			continue
		}
		if _, size := utf8.DecodeRune(body[at:]); size > 1 {
			good++
			at += size - 1
		} else {
			bad++
		}
	}
	return good, bad
}

var (
	headerCharset = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)charset\s*=\s*["']?([\w:.-]+)`) })
	pageCharset   = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`<(?i:meta[^>]*?charset|\?xml[^>]*?encoding)\s*=\s*["']?\s*([\w:.-]+)`)
	})
)

func inHeader(contentType string) encoding.Encoding {
	if match := headerCharset().FindStringSubmatch(contentType); match != nil {
		return lookup(match[1])
	}
	return nil
}

func inPage(body []byte) encoding.Encoding {
	if match := pageCharset().FindSubmatch(body[:min(len(body), declarationReach)]); match != nil {
		return lookup(string(match[1]))
	}
	return nil
}

// lookup returns the charset that browsers use for a label, or nil. A page that
// shows no sign of UTF-16 is not UTF-16, whatever it says.
func lookup(label string) encoding.Encoding {
	e, err := htmlindex.Get(label)
	if err != nil || e == encoding.Replacement {
		return nil
	}
	if name, _ := htmlindex.Name(e); strings.HasPrefix(name, "utf-16") {
		return nil
	}
	return e
}
