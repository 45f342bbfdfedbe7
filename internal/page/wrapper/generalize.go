package wrapper

import (
	"slices"
	"strings"

	"github.com/threadmill/threadmill/tree"
)

// An Example is a record, and the element in it that a path should find first.
// With Node tree.None, the path should find nothing there.
type Example struct {
	Record Record
	Node   tree.Node
}

// maxRecordSteps bounds a record's path where no class or id marks the record.
// Further up, the labels tell of the page and no longer of the record.
const maxRecordSteps = 4

// PathTo returns the simplest path that finds the examples' elements, and the
// number of examples that it gets wrong. At least one example needs an element.
//
// As in a T-wrapper, the path is a suffix that the elements' ancestors share.
// Labels start bare, with one class each, and gain further classes and then
// places among their siblings only while that corrects an example.
func PathTo(examples []Example) (path Path, wrong int) {
	levels, reachesTop := sharedAncestors(examples, -1, func(e Example) tree.Node { return e.Record.Start })
	full := Path{Steps: make([]Step, len(levels)), Anchored: reachesTop}
	for i, level := range levels {
		full.Steps[i] = bareStep(level)
	}
	if last := full.Steps[len(levels)-1]; last.isMarked() && mistakes(Path{Steps: []Step{last}}, examples) == 0 {
		return Path{Steps: []Step{last}}, 0 // the usual case
	}
	wrong = mistakes(full, examples)
	for _, refine := range []func(Step, []Example) Step{withEveryLabel, withPlace} {
		for i := len(levels) - 1; i >= 0 && wrong > 0; i-- {
			before := full.Steps[i]
			full.Steps[i] = refine(before, levels[i])
			if now := mistakes(full, examples); now < wrong {
				wrong = now
			} else {
				full.Steps[i] = before
			}
		}
	}
	if wrong > 0 {
		// Places may help only together, as with a cell of a bare table.
		placed := Path{Steps: slices.Clone(full.Steps), Anchored: reachesTop}
		for i, level := range levels {
			placed.Steps[i] = withPlace(placed.Steps[i], level)
		}
		if now := mistakes(placed, examples); now < wrong {
			full, wrong = placed, now
		}
	}
	for from := len(levels) - 1; from >= 0; from-- {
		suffix := Path{Steps: full.Steps[from:]}
		if suffix.Steps[0].isMarked() && mistakes(suffix, examples) <= wrong {
			return suffix, wrong
		}
	}
	return full, wrong
}

// RecordPath returns the shortest suffix of the records' ancestors that a
// class or an id marks.
func RecordPath(records []Record) Path {
	examples := make([]Example, len(records))
	for i, record := range records {
		examples[i] = Example{record, record.Start}
	}
	levels, _ := sharedAncestors(examples, maxRecordSteps, func(Example) tree.Node { return tree.Root + 1 })
	var path Path
	for i := len(levels) - 1; i >= 0; i-- {
		step := bareStep(levels[i])
		if path.Steps = slices.Insert(path.Steps, 0, step); step.isMarked() {
			break
		}
	}
	return path
}

func (s Step) isMarked() bool { return len(s.Classes) > 0 || s.ID != "" || s.Prop != "" }

// sharedAncestors climbs from the examples' elements while their tags agree
// and none passes its top node. It returns the levels, outermost first: at
// most so many, or all for -1.
func sharedAncestors(examples []Example, most int, top func(Example) tree.Node) (levels [][]Example, reachesTop bool) {
	level := slices.DeleteFunc(slices.Clone(examples), func(e Example) bool { return e.Node == tree.None })
	for len(level) > 0 {
		if levels = append(levels, level); len(levels) == most {
			break
		}
		level = slices.Clone(level)
		above := 0
		for i := range level {
			if level[i].Node = level[i].Record.Tree.Parent(level[i].Node); level[i].Node < top(level[i]) {
				above++
			}
		}
		if reachesTop = above == len(level); above > 0 || sharedTag(level) == "" {
			break
		}
	}
	slices.Reverse(levels)
	return levels, reachesTop
}

func mistakes(path Path, examples []Example) int {
	wrong := 0
	for _, e := range examples {
		if e.Record.First(path) != e.Node {
			wrong++
		}
	}
	return wrong
}

// shared returns what value gives for every element of the level, or "".
func shared(level []Example, value func(*tree.Tree, tree.Node) string) string {
	first := value(level[0].Record.Tree, level[0].Node)
	for _, e := range level[1:] {
		if first == "" || value(e.Record.Tree, e.Node) != first {
			return ""
		}
	}
	return first
}

func sharedTag(level []Example) string { return shared(level, (*tree.Tree).Name) }

func sharedID(level []Example) string {
	return shared(level, func(t *tree.Tree, n tree.Node) string { return IDPattern(t.Attr(n, "id")) })
}

// sharedClasses lists the classes that all elements of the level have. Those
// that end in a number come last, as they tend to name one user or one row.
func sharedClasses(level []Example) []string {
	var plain, numbered []string
	for class := range strings.FieldsSeq(level[0].Record.Tree.Attr(level[0].Node, "class")) {
		lacks := func(e Example) bool { return !HasClass(e.Record.Tree.Attr(e.Node, "class"), class) }
		switch {
		case !isName(class) || slices.ContainsFunc(level[1:], lacks):
		case isDigit(class[len(class)-1]):
			numbered = append(numbered, class)
		default:
			plain = append(plain, class)
		}
	}
	return append(plain, numbered...)
}

func bareStep(level []Example) Step {
	var step Step
	if tag := sharedTag(level); isName(tag) {
		step.Tag = tag
	}
	classes := sharedClasses(level)
	if len(classes) > 0 && !isDigit(classes[0][len(classes[0])-1]) {
		step.Classes = classes[:1:1]
	} else if step.ID = sharedID(level); step.ID == "" && len(classes) > 0 && len(level) > 1 {
		step.Classes = classes[:1:1]
	}
	return step
}

func withEveryLabel(step Step, level []Example) Step {
	step.Classes, step.ID = sharedClasses(level), sharedID(level)
	if prop := shared(level, func(t *tree.Tree, n tree.Node) string { return t.Attr(n, "itemprop") }); isName(prop) {
		step.Prop = prop
	}
	return step
}

// maxPlace bounds the place that a step may name; later ones are not stable.
const maxPlace = 32

// withPlace adds the place that most elements of the level have.
func withPlace(step Step, level []Example) Step {
	var votes [maxPlace + 1]int
	for _, e := range level {
		votes[step.place(e.Record.Tree, e.Node, e.Record.Start, maxPlace)]++
	}
	if best := slices.Index(votes[:], slices.Max(votes[:])); best < maxPlace {
		step.Nth = best
	}
	return step
}
