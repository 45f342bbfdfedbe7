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
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/simplifiedchinese"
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
	e := choose(body, contentType)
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

// minConfidence is how sure, of 100, the library must be of another script to
// overrule windows-1252. It gives 10 to any bytes that a two-byte charset allows.
const minConfidence = 20

// choose picks the charset of a body that is not valid UTF-8.
func choose(body []byte, contentType string) encoding.Encoding {
	e := declared(body, contentType)
	valid := bytes.ToValidUTF8(body, nil)
	stray, wide := len(body)-len(valid), utf8.RuneCount(valid)-countASCII(valid)
	switch {
	case wide > 2*stray, e == unicode.UTF8 && wide >= stray: // as when a site cuts a title mid-character
		return unicode.UTF8
	case e != nil && !isDefault(e):
		return e
	}
	guessed, confidence := guess(body)
	if isLatin := slices.Contains(latin, guessed); e == charmap.Windows1252 && (isLatin || confidence < minConfidence) {
		return e
	}
	return guessed
}

// latin has the charsets of the Latin script that the library guesses.
var latin = []encoding.Encoding{charmap.Windows1250, charmap.Windows1252, charmap.Windows1254, charmap.ISO8859_2}

func countASCII(text []byte) (n int) {
	for _, c := range text {
		if c < utf8.RuneSelf {
			n++
		}
	}
	return n
}

// isDefault is true of the two charsets that servers and templates name when nobody told them.
func isDefault(e encoding.Encoding) bool { return e == unicode.UTF8 || e == charmap.Windows1252 }

// declared returns the charset that the header or the page names, or nil, for
// a body that is not simply UTF-8.
func declared(body []byte, contentType string) encoding.Encoding {
	header := inHeader(contentType)
	if header != nil && !isDefault(header) {
		return header
	}
	if page := inPage(body); page != nil && (header == nil || page != unicode.UTF8) {
		return page
	}
	return header
}

// guess does not call DetectBest, which gives a tie to the fastest of its
// goroutines, so that two runs could differ.
func guess(body []byte) (e encoding.Encoding, confidence int) {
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
			return e, result.Confidence
		}
	}
	return charmap.Windows1252, 0
}

var charsetParameter = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:charset|^\?xml[^>]*?encoding)\s*=\s*["']?\s*([\w:.-]+)`)
})

func inHeader(contentType string) encoding.Encoding {
	if match := charsetParameter().FindStringSubmatch(contentType); match != nil {
		return lookup(match[1])
	}
	return nil
}

// inPage reads tags, so that a declaration in a comment or a script does not count.
func inPage(body []byte) (e encoding.Encoding) {
	tokens := html.NewTokenizer(bytes.NewReader(body[:min(len(body), declarationReach)]))
	for e == nil && tokens.Next() != html.ErrorToken {
		switch token := tokens.Token(); {
		case token.Type == html.CommentToken && strings.HasPrefix(token.Data, "?xml"):
			e = inHeader(token.Data)
		case token.DataAtom == atom.Meta:
			e = inMeta(token.Attr)
		}
	}
	return e
}

func inMeta(attributes []html.Attribute) (e encoding.Encoding) {
	for _, a := range attributes {
		switch {
		case a.Key == "charset":
			return inHeader("charset=" + a.Val)
		case a.Key == "content":
			e = inHeader(a.Val)
		case a.Key == "property", a.Key == "name" && !strings.EqualFold(a.Val, "content-type"):
			return nil // a description may speak of charsets
		}
	}
	return e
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
	if e == simplifiedchinese.GBK {
		return simplifiedchinese.GB18030 // which adds the four-byte characters
	}
	return e
}
