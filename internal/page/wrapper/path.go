package wrapper

import (
	"fmt"
	"strconv"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/threadmill/threadmill/tree"
)

// A Path matches an element whose line of ancestors ends in its steps. The
// syntax is given at forum.Wrapper.
type Path struct {
	Steps []Step // outermost first
	// Anchored says that the first step must match at the top of the record.
	Anchored bool
}

// A Step is the label of one element on a path.
type Step struct {
	Tag     string // empty for any
	Classes []string
	ID      string // as IDPattern gives it
	Prop    string // the itemprop
	Nth     int    // from 1, among the siblings that match the rest; 0 for any
}

// ParsePath reads a path as String prints it.
func ParsePath(text string) (Path, error) {
	var path Path
	rest, anchored := strings.CutPrefix(strings.TrimSpace(text), ">")
	path.Anchored = anchored
	for part := range strings.SplitSeq(rest, ">") {
		step, err := parseStep(strings.TrimSpace(part))
		if err != nil {
			return Path{}, fmt.Errorf("path %q: %w", text, err)
		}
		path.Steps = append(path.Steps, step)
	}
	return path, nil
}

func parseStep(text string) (Step, error) {
	var step Step
	tag, rest := cutName(text)
	if tag == "" {
		return step, fmt.Errorf("step %q does not start with a tag name or *", text)
	}
	if tag != "*" {
		step.Tag = strings.ToLower(tag)
	}
	for rest != "" {
		mark := rest[0]
		var name string
		if name, rest = cutName(rest[1:]); name == "" {
			return step, fmt.Errorf("step %q has no name after %q", text, mark)
		}
		ok := true
		switch mark {
		case '.':
			step.Classes = append(step.Classes, name)
		case '#':
			step.ID = name
		case '[':
			step.Prop = name
			rest, ok = strings.CutPrefix(rest, "]")
		case ':':
			nth, err := strconv.Atoi(name)
			step.Nth, ok = nth, err == nil && nth > 0
		default:
			ok = false
		}
		if !ok {
			return step, fmt.Errorf("step %q: want .class, #id, [itemprop] or :number at %q", text, string(mark)+name)
		}
	}
	return step, nil
}

func cutName(text string) (name, rest string) {
	end := 0
	for end < len(text) && (isNameByte(text[end]) || text[end] == '*') {
		end++
	}
	return text[:end], text[end:]
}

func isNameByte(c byte) bool {
	return c|0x20 >= 'a' && c|0x20 <= 'z' || isDigit(c) || c == '-' || c == '_'
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

// isName reports whether a path can spell the text.
func isName(text string) bool {
	for i := range len(text) {
		if !isNameByte(text[i]) {
			return false
		}
	}
	return text != ""
}

func (p Path) String() string {
	parts := make([]string, len(p.Steps))
	for i, step := range p.Steps {
		parts[i] = step.String()
	}
	if p.Anchored {
		return "> " + strings.Join(parts, " > ")
	}
	return strings.Join(parts, " > ")
}

func (s Step) String() string {
	var text strings.Builder
	if s.Tag == "" {
		text.WriteByte('*')
	}
	text.WriteString(s.Tag)
	for _, class := range s.Classes {
		text.WriteString("." + class)
	}
	if s.ID != "" {
		text.WriteString("#" + s.ID)
	}
	if s.Prop != "" {
		text.WriteString("[" + s.Prop + "]")
	}
	if s.Nth > 0 {
		text.WriteString(":" + strconv.Itoa(s.Nth))
	}
	return text.String()
}

// IDPattern returns an id with each run of digits replaced by *, or "" if a
// path cannot spell it.
func IDPattern(id string) string {
	if !isName(id) {
		return ""
	}
	pattern := make([]byte, 0, 32)
	for i := range len(id) {
		if !isDigit(id[i]) {
			pattern = append(pattern, id[i])
		} else if i == 0 || !isDigit(id[i-1]) {
			pattern = append(pattern, '*')
		}
	}
	return string(pattern)
}

func fitsID(id, pattern string) bool {
	at := 0
	for i := range len(pattern) {
		start := at
		if pattern[i] == '*' {
			for at < len(id) && isDigit(id[at]) {
				at++
			}
		} else if at < len(id) && id[at] == pattern[i] {
			at++
		}
		if at == start {
			return false
		}
	}
	return at == len(id)
}

// HasClass reports whether a class attribute lists the class.
func HasClass(attribute, class string) bool {
	for from := 0; ; {
		i := strings.Index(attribute[from:], class)
		if i < 0 {
			return false
		}
		start := from + i
		end := start + len(class)
		if (start == 0 || attribute[start-1] <= ' ') && (end == len(attribute) || attribute[end] <= ' ') {
			return true
		}
		from = start + 1
	}
}

// fits reports whether the element has the step's label, wherever it stands.
func (s *Step) fits(t *tree.Tree, n tree.Node) bool {
	if t.IsText(n) || s.Tag != "" && t.Name(n) != s.Tag {
		return false
	}
	if len(s.Classes) > 0 {
		attribute := t.Attr(n, "class")
		for _, class := range s.Classes {
			if !HasClass(attribute, class) {
				return false
			}
		}
	}
	return (s.ID == "" || fitsID(t.Attr(n, "id"), s.ID)) && (s.Prop == "" || t.Attr(n, "itemprop") == s.Prop)
}

// place counts, up to limit, the siblings from node first through n that fit the step.
func (s *Step) place(t *tree.Tree, n, first tree.Node, limit int) int {
	count := 0
	for ; n >= first && count < limit; n = t.PrevSibling(n) {
		if s.fits(t, n) {
			count++
		}
	}
	return count
}

func (p Path) lastTag() atom.Atom {
	if len(p.Steps) == 0 {
		return 0
	}
	return atom.Lookup([]byte(p.Steps[len(p.Steps)-1].Tag))
}

// mayBe rules out most nodes by their tag's number, which is cheaper to compare than its name.
func mayBe(t *tree.Tree, n tree.Node, tag atom.Atom) bool {
	own := t.Tag(n)
	return own == tag || own == 0 || tag == 0
}

// matches reports whether the path ends at n without reaching back before the node first.
func (p Path) matches(t *tree.Tree, n, first tree.Node) bool {
	for i := len(p.Steps) - 1; i >= 0; i-- {
		step := &p.Steps[i]
		if n < first || !step.fits(t, n) || step.Nth > 0 && step.place(t, n, first, step.Nth+1) != step.Nth {
			return false
		}
		n = t.Parent(n)
	}
	return !p.Anchored || n < first
}

// Matches reports whether the path ends at n.
func (p Path) Matches(t *tree.Tree, n tree.Node) bool { return p.matches(t, n, tree.Root) }

// IsMarked reports whether a class, an id or a property begins the path.
func (p Path) IsMarked() bool { return len(p.Steps) > 0 && p.Steps[0].isMarked() }
