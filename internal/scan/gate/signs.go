package gate

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/threadmill/threadmill/internal/text/words"
)

//go:embed signs.txt
var signsFile string

// A sign is one kind of evidence: any of several phrases, in a certain place.
type sign struct {
	name  string
	place place
	steps []step // by rising count
}

// A step gives points once a sign has occurred count times.
type step struct{ count, points int }

func (s *sign) points(count int) int {
	points := 0
	for _, step := range s.steps {
		if count >= step.count {
			points = step.points
		}
	}
	return points
}

// enough is the count past which more earns nothing.
func (s *sign) enough() int { return s.steps[len(s.steps)-1].count }

func (s *sign) describe(count int) string {
	if count >= s.enough() {
		return fmt.Sprintf("%d or more", s.enough())
	}
	return fmt.Sprintf("%d in all", count)
}

// A needle is one way to write a phrase.
type needle struct {
	phrase string
	bytes  string // in some charset, with ASCII in lower case
	sign   int
}

// evidence is signs.txt, ready for use.
type evidence struct {
	signs []sign
	url   [256][]needle // by pairKey
	page  index
}

var loadEvidence = sync.OnceValue(func() *evidence {
	e, err := parseEvidence(signsFile, phrasesOf)
	if err != nil {
		panic(err) // the file is embedded, and every test loads it
	}
	return e
})

// A phrase is a sign's text, and the charsets besides UTF-8 in which pages may have it.
type phrase struct {
	text     string
	charsets []string
}

func phrasesOf(meaning string) []phrase {
	var phrases []phrase
	for _, list := range words.Lists(meaning) {
		charsets := words.In(list.Language, "language.charsets")
		for _, text := range list.Words() {
			phrases = append(phrases, phrase{text, charsets})
		}
	}
	return phrases
}

func parseEvidence(file string, phrasesOf func(meaning string) []phrase) (*evidence, error) {
	e := new(evidence)
	var url, page []needle
	for line := range strings.Lines(file) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		meaning, err := e.addSign(line)
		switch {
		case err != nil:
		case e.signs[len(e.signs)-1].place == inURL:
			url, err = e.appendNeedles(url, phrasesOf(meaning))
		default:
			page, err = e.appendNeedles(page, phrasesOf(meaning))
		}
		if err != nil {
			return nil, fmt.Errorf("signs.txt: %q: %w", line, err)
		}
	}
	for _, n := range url {
		key := pairKey(n.bytes[0], n.bytes[1])
		e.url[key] = append(e.url[key], n)
	}
	e.page.build(page)
	return e, nil
}

// addSign reads a line such as "[reply buttons] gate.reply label 1:2 3:4".
func (e *evidence) addSign(line string) (meaning string, err error) {
	name, rest, _ := strings.Cut(line[1:], "]")
	fields := strings.Fields(rest)
	if len(fields) < 3 || !slices.Contains(placeNames, fields[1]) || len(e.signs) == maxSigns {
		return "", fmt.Errorf("want a name, a meaning, a place of %v, steps, and at most %d signs", placeNames, maxSigns)
	}
	s := sign{name: name, place: place(slices.Index(placeNames, fields[1])), steps: make([]step, len(fields)-2)}
	for i, field := range fields[2:] {
		if _, err := fmt.Sscanf(field, "%d:%d", &s.steps[i].count, &s.steps[i].points); err != nil {
			return "", err
		}
	}
	e.signs = append(e.signs, s)
	return fields[0], nil
}

// appendNeedles adds the phrases of the last sign. One that two languages share counts once.
func (e *evidence) appendNeedles(needles []needle, phrases []phrase) ([]needle, error) {
	sign, seen := len(e.signs)-1, map[string]bool{}
	for _, p := range phrases {
		minLength := minNeedle
		if e.signs[sign].place == inURL {
			minLength, p.charsets = len("ab"), nil
		}
		forms, err := spellings(p.text, p.charsets)
		if err != nil {
			return nil, err
		}
		for _, form := range forms {
			if len(form) < minLength {
				return nil, fmt.Errorf("%q is under %d bytes", p.text, minLength)
			}
			if !seen[form] {
				needles, seen[form] = append(needles, needle{p.text, form, sign}), true
			}
		}
	}
	return needles, nil
}

// spellings returns the bytes of a phrase, as given and with a capital, in UTF-8
// and each charset. A form too short to search for is given the characters that
// stand beside a label.
func spellings(phrase string, charsets []string) ([]string, error) {
	if phrase == "{clock}" {
		return clockTimes(), nil
	}
	if utf8.RuneCountInString(phrase) == len(phrase) {
		return []string{phrase}, nil // ASCII is the same in them all
	}
	cases := []string{phrase}
	if first, size := utf8.DecodeRuneInString(phrase); size > 1 && unicode.ToUpper(first) != first {
		cases = append(cases, string(unicode.ToUpper(first))+phrase[size:])
	}
	var forms []string
	for _, text := range cases {
		forms = append(forms, lowerASCII(text))
		for _, name := range charsets {
			charset, err := htmlindex.Get(name)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
			encoded, err := charset.NewEncoder().String(text)
			switch encoded = lowerASCII(encoded); {
			case err != nil || slices.Contains(forms, encoded): // a charset may lack some of its language's letters
			case len(encoded) < minNeedle:
				forms = append(forms, encoded+"<", encoded+":", encoded+" ", encoded+"]", encoded+`"`)
			default:
				forms = append(forms, encoded)
			}
		}
	}
	return forms, nil
}

func clockTimes() []string {
	var times []string
	for minute := range 24 * 60 {
		h, m := byte(minute/60), byte(minute%60)
		times = append(times, string([]byte{'0' + h/10, '0' + h%10, ':', '0' + m/10, '0' + m%10}))
	}
	return times
}

func lowerASCII(text string) string {
	lowered := []byte(text)
	for i, c := range lowered {
		lowered[i] = lower(c)
	}
	return string(lowered)
}

func lower(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c + 'a' - 'A'
	}
	return c
}
