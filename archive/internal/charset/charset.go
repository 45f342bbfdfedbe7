// Package charset converts pages to UTF-8. Declarations are wrong on about one
// page in ten, so the bytes come first: text in another charset is almost never
// valid UTF-8 by chance.
package charset

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/gogs/chardet"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// declarationReach is how far into a page a <meta> is looked for. The standard
// says 1,024 bytes, but scripts and comments often push it further.
const declarationReach = 16 << 10

// Decode returns body as valid UTF-8 with no byte order mark.
func Decode(body []byte, contentType string) string {
	text := dropCutRune(bytes.TrimPrefix(body, []byte("\uFEFF")))
	if utf8.Valid(text) && !declaresEscapes(text, contentType) {
		return string(text)
	}
	e := declared(body, contentType)
	if e == nil {
		e = guess(body)
	}
	if e == unicode.UTF8 {
		body = dropCutRune(body)
	}
	text, _, _ = transform.Bytes(unicode.BOMOverride(e.NewDecoder()), body) // decoders replace what they cannot read
	return strings.ToValidUTF8(string(text), "\uFFFD")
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

// declaresEscapes is true of a page in ISO-2022-JP, which is always valid UTF-8 too.
func declaresEscapes(body []byte, contentType string) bool {
	return bytes.IndexByte(body, '\x1b') >= 0 && declared(body, contentType) == japanese.ISO2022JP
}

// declared returns the charset that the header or the page names, or nil. The
// two that servers name when nobody told them yield to the page's.
func declared(body []byte, contentType string) encoding.Encoding {
	header, page := inHeader(contentType), inPage(body)
	switch {
	case page == nil || page == header:
		return header
	case header == nil, header == charmap.Windows1252, header == unicode.UTF8 && guess(body) != unicode.UTF8:
		return page
	}
	return header
}

// guess does not call DetectBest, which gives a tie to the fastest of its
// goroutines, so that two runs could differ.
func guess(body []byte) encoding.Encoding {
	// The library reads only 8 KiB, which a page's scripts and menus would fill.
	var passages []byte
	for passage := range bytes.FieldsFuncSeq(body, func(r rune) bool { return strings.ContainsRune("<>\"\n", r) }) {
		if slices.Max(passage) >= utf8.RuneSelf {
			passages = append(append(passages, passage...), ' ')
		}
	}
	results, _ := chardet.NewTextDetector().DetectAll(passages) // fails only if there are none
	slices.SortFunc(results, func(a, b chardet.Result) int {
		return cmp.Or(b.Confidence-a.Confidence, cmp.Compare(a.Charset, b.Charset))
	})
	for _, result := range results {
		if e := lookup(result.Charset); e != nil {
			return e
		}
	}
	return charmap.Windows1252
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

// lookup returns the charset that browsers use for a label, or nil. A page without
// a byte order mark is not UTF-16, whatever it says.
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
