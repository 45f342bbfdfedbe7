// Package examples learns wrappers from example values, in any of the wrapper
// classes, and saves and loads them. Each class has a package of its own below
// this one.
package examples

import (
	"fmt"
	"strings"

	"github.com/threadmill/threadmill/internal/examples/delimiter"
	"github.com/threadmill/threadmill/internal/examples/locate"
	"github.com/threadmill/threadmill/internal/examples/treepath"
	"github.com/threadmill/threadmill/internal/examples/twrapper"
	"github.com/threadmill/threadmill/tree"
)

// Default is the class that suits most pages.
const Default = "robust"

// A Class is one kind of wrapper, with its learner.
type Class struct {
	Name string
	// Partial says that the examples may be only some of a page's tuples.
	Partial bool

	accepts func(*tree.Tree, *locate.Spot) error
	learn   func(pages []locate.Labelled, fields []string) (rules, error)
	empty   func() rules
}

// rules are the part of a wrapper that differs between classes. They are saved as JSON.
type rules interface {
	// Prepare checks rules that were just decoded, and makes them ready to run.
	Prepare(fields []string) error
	Extract(*tree.Page) []locate.Tuple
	Describe(fields []string) string
}

// All returns the classes, the default first.
func All() []Class {
	return []Class{
		{
			Name: Default, Partial: true, accepts: treepath.Accepts,
			learn: func(pages []locate.Labelled, fields []string) (rules, error) { return treepath.Learn(pages, fields) },
			empty: func() rules { return new(treepath.Wrapper) },
		},
		{
			Name: "t", accepts: twrapper.Accepts,
			learn: func(pages []locate.Labelled, fields []string) (rules, error) {
				return twrapper.Learn(pages, len(fields))
			},
			empty: func() rules { return new(twrapper.Wrapper) },
		},
		delimited("lr", delimiter.Class{}),
		delimited("hlrt", delimiter.Class{HeadTail: true}),
		delimited("oclr", delimiter.Class{OpenClose: true}),
		delimited("hoclrt", delimiter.Class{HeadTail: true, OpenClose: true}),
		delimited("n-lr", delimiter.Class{Nested: true}),
		delimited("n-hlrt", delimiter.Class{Nested: true, HeadTail: true}),
	}
}

func delimited(name string, class delimiter.Class) Class {
	return Class{
		Name: name, accepts: delimiter.Accepts,
		learn: func(pages []locate.Labelled, fields []string) (rules, error) {
			return delimiter.Learn(class, pages, len(fields))
		},
		empty: func() rules { return &delimiter.Wrapper{Class: class} },
	}
}

// Names lists the classes for a message.
func Names() string {
	var names []string
	for _, class := range All() {
		names = append(names, class.Name)
	}
	return strings.Join(names, ", ")
}

// Named returns the class with the given name, in any case.
func Named(name string) (Class, error) {
	for _, class := range All() {
		if strings.EqualFold(class.Name, name) {
			return class, nil
		}
	}
	return Class{}, fmt.Errorf("unknown class %q; the classes are %s", name, Names())
}

// A Wrapper extracts tuples from the pages of one site.
type Wrapper struct {
	Class string
	// Fields are named in the order in which the example pages show them.
	Fields []string
	rules  rules
}

// Extract returns a page's tuples in order. Each has a value for each of Fields.
func (w *Wrapper) Extract(p *tree.Page) []locate.Tuple { return w.rules.Extract(p) }

// String prints the wrapper for a person, in lines.
func (w *Wrapper) String() string { return w.rules.Describe(w.Fields) }
