package urls

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// This file generalises example URLs into regexes. URLs with the same
// separators and parameter names form a family. In a family, each segment or
// value is compared across the examples: what they share at both ends stays,
// numbers become \d+, and the words between become a wildcard.

// An Example is a URL that a regex must match.
type Example struct {
	URL string
	// Name is the title that the URL was made from. Its words are never kept
	// as literal text, even if all examples happen to share them.
	Name string
}

// The marks that stand for the page number in the URL of an example.
const (
	// FromOne matches an offset, or a page number counted from 0.
	FromOne = "\ue001"
	// FromTwo matches a page number counted from 1.
	FromTwo = "\ue002"
)

// A Pattern is a regex and the examples that it was made from, by index.
type Pattern struct {
	Regex    string
	Examples []int
}

// A field is a segment or a parameter's value, and the text before it.
type field struct {
	before, text string
	inQuery      bool
}

// Generalize returns a regex for each family of examples, the largest first.
// Examples are on one site. The directory base is kept as it is, and a segment
// in free varies though all examples share it.
func Generalize(examples []Example, base string, free map[string]bool) []Pattern {
	type family struct {
		members []int
		fields  [][]field
		fixed   string
	}
	families := map[string]*family{}
	for i, e := range examples {
		site, target := Split(e.URL)
		fixed := "/"
		if strings.HasPrefix(target, base) {
			fixed = base
		}
		fields := cutFields(strings.TrimPrefix(target, fixed))
		key := fixed + familyKey(fields, e.Name, free)
		if families[key] == nil {
			families[key] = &family{fixed: site + fixed}
		}
		f := families[key]
		f.members, f.fields = append(f.members, i), append(f.fields, fields)
	}
	byRegex := map[string][]int{}
	for _, f := range families {
		names := make([]string, len(f.members))
		for i, member := range f.members {
			names[i] = strings.ToLower(examples[member].Name)
		}
		regex := schemePrefix + regexp.QuoteMeta(f.fixed)
		for column, first := range f.fields[0] {
			values := make([]string, len(f.fields))
			for i := range f.fields {
				values[i] = f.fields[i][column].text
			}
			regex += regexp.QuoteMeta(first.before) + generalizeField(values, names, first.inQuery, free)
		}
		byRegex[regex] = append(byRegex[regex], f.members...)
	}
	var patterns []Pattern
	for _, regex := range slices.Sorted(maps.Keys(byRegex)) {
		slices.Sort(byRegex[regex])
		patterns = append(patterns, Pattern{regex, byRegex[regex]})
	}
	slices.SortStableFunc(patterns, func(a, b Pattern) int { return cmp.Compare(len(b.Examples), len(a.Examples)) })
	return patterns
}

func cutFields(target string) []field {
	var fields []field
	before, inQuery := "", false
	for {
		separators := "/?"
		if inQuery {
			separators = "/&;"
		}
		end := strings.IndexAny(target, separators)
		if end < 0 {
			end = len(target)
		}
		text := target[:end]
		if name, value, ok := strings.Cut(text, "="); ok && inQuery && before != "/" && !strings.Contains(name, ",") {
			before, text = before+name+"=", value
		}
		fields = append(fields, field{before, text, inQuery})
		if end == len(target) {
			return fields
		}
		before, inQuery, target = target[end:end+1], inQuery || target[end] == '?', target[end+1:]
	}
}

// familyKey keeps apart URLs that differ in structure or in a word of the
// software's own, so that "/topic/1" and "/user/1" are never merged.
func familyKey(fields []field, name string, free map[string]bool) string {
	var key strings.Builder
	for i, f := range fields {
		key.WriteString(f.before)
		stem, extension := cutExtension(f.text)
		isLast := i == len(fields)-1 || i == len(fields)-2 && fields[i+1].text == ""
		switch {
		case f.text == "":
		case strings.Contains(f.text, FromOne) || strings.Contains(f.text, FromTwo):
			key.WriteString("#")
		case free[f.text] || strings.Contains(strings.ToLower(name), strings.ToLower(stem)) && isLast:
			key.WriteString("*")
		case roleOf(stem).is(threadRoute|boardRoute|weakRoute) && !isLast, isScriptSegment(segment{text: f.text}) && !HasNumber(stem):
			key.WriteString(stem)
		default:
			key.WriteString("*")
		}
		key.WriteString(extension)
	}
	return key.String()
}

func generalizeField(values, names []string, inQuery bool, free map[string]bool) string {
	wildcard := `[^/?]+`
	if inQuery {
		wildcard = `[^/&;]+`
	}
	if slices.ContainsFunc(values, func(v string) bool { return free[v] }) && allEqual(values) {
		return wildcard
	}
	_, extension := cutExtension(values[0])
	rows := make([][]string, len(values))
	shortest, longest := len(values[0]), 0
	for i, value := range values {
		rows[i] = tokens(strings.TrimSuffix(value, extension))
		shortest, longest = min(shortest, len(rows[i])), max(longest, len(rows[i]))
	}
	if len(values) < 3 && len(values[0]) > 0 && !inQuery {
		// Too few to vary, so the words of what looks like a slug count as a title's.
		names = slices.Clone(names)
		for i, value := range values {
			if isSlug(value) {
				names[i] += " " + strings.ToLower(value)
			}
		}
	}
	column := func(at int) []string {
		tokens := make([]string, len(rows))
		for i, row := range rows {
			tokens[i] = row[(at+len(row))%len(row)]
		}
		return tokens
	}
	var head, tail []string
	for len(head) < shortest {
		regex, ok := generalizeToken(column(len(head)), names, slices.Contains(head, `\d+`))
		if !ok {
			break
		}
		head = append(head, regex)
	}
	if len(head) == longest {
		return strings.Join(head, "") + regexp.QuoteMeta(extension)
	}
	// The wildcard needs a token of every example.
	head = head[:min(len(head), max(shortest-1, 0))]
	for len(head)+len(tail) < shortest-1 {
		regex, ok := generalizeToken(column(-1-len(tail)), names, false)
		if !ok {
			break
		}
		tail = append(tail, regex)
	}
	head, tail = trimToSlug(head), trimToSlug(tail)
	slices.Reverse(tail)
	if shortest == 0 {
		wildcard = strings.TrimSuffix(wildcard, "+") + "*"
	}
	return strings.Join(head, "") + wildcard + strings.Join(tail, "") + regexp.QuoteMeta(extension)
}

func isSlug(segment string) bool {
	var shape strings.Builder
	writeShape(&shape, segment)
	return strings.HasPrefix(shape.String(), "*")
}

// trimToSlug cuts what examples share next to a slug back to their last number
// and its label. Words beyond that are a coincidence, unless they name a route.
func trimToSlug(shared []string) []string {
	end := 0
	for i, regex := range shared {
		if strings.Contains(regex, `\d`) || len(regex) > 1 && roleOf(regex).is(threadRoute|boardRoute) {
			end = i + 1
		}
	}
	if end > 0 && end < len(shared) && isLetter(shared[end][0]) {
		end++
	}
	if end > 0 && end < len(shared) && !isLetter(shared[end][0]) {
		end++
	}
	return shared[:end]
}

// generalizeToken returns the regex for one token of each example, if they agree.
func generalizeToken(tokens, names []string, afterID bool) (regex string, ok bool) {
	first := tokens[0]
	fromName := true
	for i, token := range tokens {
		if isNumber(first) != isNumber(token) || !isNumber(first) && token != first {
			return "", false
		}
		fromName = fromName && hasWord(names[i], strings.ToLower(token))
	}
	switch {
	case first == FromOne:
		return `[1-9]\d*`, true
	case first == FromTwo:
		return `(?:[2-9]|[1-9]\d+)`, true
	case isNumber(first) && afterID && allEqual(tokens) && (first == "0" || first == "1" && len(tokens) > 2):
		return first, true // the first page, which stands after the id
	case isNumber(first):
		return `\d+`, true
	case first[0] == '%' && len(first) > len("%2C"):
		return "", false // a word in another script
	case isLetter(first[0]) && fromName && (len(tokens) < 3 || !allEqual(names)) && !roleOf(first).is(threadRoute|boardRoute):
		return "", false
	}
	return regexp.QuoteMeta(first), true
}

func hasWord(text, word string) bool {
	for from := 0; ; from++ {
		at := strings.Index(text[from:], word)
		if at < 0 {
			return false
		}
		if from += at; !joined(text, from) && !joined(text, from+len(word)) {
			return true
		}
	}
}

func allEqual(values []string) bool {
	return !slices.ContainsFunc(values, func(v string) bool { return v != values[0] })
}

// tokens cuts text into numbers, words and single other characters. A run of
// escapes is a word.
func tokens(text string) []string {
	var out []string
	for i := 0; i < len(text); {
		end := max(digitsAt(text, i), lettersAt(text, i))
		switch {
		case end > i:
		case strings.HasPrefix(text[i:], FromOne), strings.HasPrefix(text[i:], FromTwo):
			end = i + len(FromOne)
		case text[i] == '%' || text[i] > 0x7f:
			for end < len(text) && (text[end] == '%' || text[end] > 0x7f) {
				if end++; text[end-1] == '%' {
					end = min(end+2, len(text))
				}
			}
		default:
			end++
		}
		out, i = append(out, text[i:end]), end
	}
	return out
}

// Literal returns the regex that matches the given URLs of one site, and no other.
func Literal(examples ...Example) string {
	var targets []string
	for _, e := range examples {
		_, target := Split(e.URL)
		targets = append(targets, regexp.QuoteMeta(target[1:]))
	}
	slices.Sort(targets)
	if targets = slices.Compact(targets); len(targets) > 1 {
		targets = []string{"(?:" + strings.Join(targets, "|") + ")"}
	}
	return SiteRegex(examples[0].URL) + "/" + targets[0]
}

// SiteRegex returns the start of every learned regex for the site of a URL.
func SiteRegex(url string) string { return schemePrefix + regexp.QuoteMeta(Site(url)) }
