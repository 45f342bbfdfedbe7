package urls

import (
	"strings"
)

// This file says what URLs made by one script have in common, from the finest
// view to the coarsest: MaskNumbers, Shape, OutlinePiece, Outline, FlipPattern.

// Shape returns a URL's path and query with "d" for each number and "*" for
// each slug or free value, so that pages made by one script share a shape.
func Shape(url string) string {
	_, target := Split(url)
	path, query, hasQuery := strings.Cut(target, "?")
	var b strings.Builder
	for segment := range strings.SplitSeq(path[1:], "/") {
		b.WriteByte('/')
		writeShape(&b, segment)
	}
	if !hasQuery {
		return b.String()
	}
	separator := byte('?')
	for param := range queryItems(query) {
		b.WriteByte(separator)
		separator = '&'
		if name, value, ok := strings.Cut(param, "="); ok {
			b.WriteString(name + "=")
			param = value
		}
		writeShape(&b, param)
	}
	return b.String()
}

// maxKeywords and maxKeywordBytes bound what a script's author would type.
// More words than that, or a longer one, were made from a title or at random.
const (
	maxKeywords     = 2
	maxKeywordBytes = 24
)

func writeShape(b *strings.Builder, text string) {
	stem, extension := cutExtension(text)
	words := 0
	for i := range len(stem) {
		if isLetter(stem[i]) && (i == 0 || !isLetter(stem[i-1])) {
			words++
		}
	}
	if words > maxKeywords || len(stem) > maxKeywordBytes || strings.Contains(stem, "%") || isHash(stem) {
		b.WriteString("*" + extension)
		return
	}
	writeMasked(b, stem, 'd')
	b.WriteString(extension)
}

// isHash reports a hexadecimal id, whose letters and digits fall at random.
func isHash(text string) bool {
	const minDigits = 7
	for i := range len(text) {
		if !isHex(text[i]) {
			return false
		}
	}
	return len(text) >= minDigits && HasNumber(text) && !isNumber(text)
}

func writeMasked(b *strings.Builder, text string, number byte) {
	for i := range len(text) {
		if !isDigit(text[i]) {
			b.WriteByte(text[i])
		} else if i == 0 || !isDigit(text[i-1]) {
			b.WriteByte(number)
		}
	}
}

// Outline is coarser than a URL's shape: the last segment, which may be a slug
// of one word or of many, counts only by the word that labels its id.
func Outline(url string) string {
	path, query, _ := strings.Cut(Shape(url), "?")
	if query == "" || strings.HasSuffix(path, "/") {
		path = strings.TrimSuffix(path, "/")
		_, target := Split(url)
		path = path[:strings.LastIndexByte(path, '/')+1] + labelOfID(target[strings.LastIndexByte(target, '/')+1:])
	}
	for param := range strings.SplitSeq(query, "&") {
		if name, _, ok := strings.Cut(param, "="); ok {
			path += "&" + name
		}
	}
	return path
}

// labelOfID returns the "room" of "room-12.html" or "room,12,slug", and "" for a plain slug.
func labelOfID(segment string) string {
	at := strings.IndexAny(segment, "0123456789")
	if stem, _ := cutExtension(segment); at < 1 || isHash(stem) {
		return ""
	}
	if end := digitsAt(segment, at); end < len(segment) && isLetter(segment[end]) && isLetter(segment[at-1]) && !strings.ContainsAny(segment, "-_,.") {
		return "" // letters and digits at random
	}
	label := strings.TrimRight(segment[:at], "-_,")
	if strings.ContainsFunc(label, isNoLetter) || segment[at-1] == '-' && !strings.Contains(segment, ".") {
		return ""
	}
	return label
}

const (
	// MaxPieces bounds the work on one URL.
	MaxPieces = 16
	// maxIDLetters is the most letters that label an id, as in "topic12".
	maxIDLetters = 6
)

// Pieces cuts a URL's path and query before each delimiter.
func Pieces(url string) []string {
	_, rest := Split(url)
	var all []string
	for rest != "" {
		end := strings.IndexAny(rest[1:], "/?&;=") + 1
		if end == 0 || len(all) == MaxPieces-1 {
			end = len(rest)
		}
		all, rest = append(all, rest[:end]), rest[end:]
	}
	return all
}

// IsParamName reports whether a piece is the name of a parameter, which never varies.
func IsParamName(piece string) bool {
	return piece[0] != '/' && piece[0] != '=' && !strings.ContainsAny(piece, ",-%")
}

// MaskNumbers writes 0 for each number.
func MaskNumbers(piece string) string {
	var b strings.Builder
	b.Grow(len(piece))
	writeMasked(&b, piece, '0')
	return b.String()
}

// OutlinePiece keeps a piece's ids and writes * for each run of words, so that
// "/red-bikes-t12" and "/oil-t7" are both "/*-t0".
func OutlinePiece(piece string) string {
	out := piece[:1]
	for word := range strings.FieldsFuncSeq(piece[1:], func(r rune) bool { return strings.ContainsRune("-_.,+", r) }) {
		word = MaskNumbers(word)
		label, isID := strings.CutSuffix(word, "0")
		if isID && len(label) <= maxIDLetters && !strings.ContainsFunc(label, isNoLetter) {
			out += "-" + word
		} else if !strings.HasSuffix(out, "*") {
			out += "*"
		}
	}
	return out
}

// FlipPattern writes a URL's path and query with W for each run of words and d
// for each number, as Shah and Pandi group flip URLs.
func FlipPattern(url string) string {
	_, target := Split(url)
	var out []byte
	for i := 0; i < len(target); i++ {
		class := target[i]
		switch {
		case class == '%':
			class, i = 'W', i+2
		case isLetter(class):
			class = 'W'
		case isDigit(class):
			class = 'd'
		}
		n := len(out)
		switch {
		case (class == 'W' || class == 'd') && n > 0 && out[n-1] == class:
		case class == 'W' && n > 1 && out[n-2] == 'W' && (out[n-1] == '-' || out[n-1] == '_'):
			out = out[:n-1]
		default:
			out = append(out, class)
		}
	}
	return string(out)
}
