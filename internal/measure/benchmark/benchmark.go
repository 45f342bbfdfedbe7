// Package benchmark compares the wrapper classes on the labelled pages of one site.
//
// Each class learns the author and the text of posts from 1, 2 and 5 pages, and
// reads the site's other pages. A class that cannot learn the two together learns
// each alone, so that it has credit for what it can express. Values are scored
// one by one, in both fields together.
package benchmark

import (
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/threadmill/threadmill/internal/examples"
	"github.com/threadmill/threadmill/internal/measure/truth"
	"github.com/threadmill/threadmill/internal/page/post"
	"github.com/threadmill/threadmill/tree"
)

const (
	// MaxPages is the most pages of a site that Run uses, which keeps it to seconds.
	MaxPages = 40
	// LabelFree is the Class of the wrapper that is learned from the same pages
	// without their labels, as in a run.
	LabelFree = "threadmill"

	// minExamplePosts keeps pages with a lone post, which show nothing that repeats,
	// from being examples. maxExamplePosts bounds the time of learning.
	minExamplePosts, maxExamplePosts = 2, 200

	authorField, textField = "author", "text"
)

var (
	exampleCounts = []int{1, 2, 5}
	fields        = []string{authorField, textField}
)

// A Page is a thread page and its labelled posts.
type Page struct {
	URL, HTML  string
	CapturedAt time.Time
	Posts      []truth.Post
}

// A Result is how one class did with one number of example pages.
type Result struct {
	Class    string
	Examples int
	// Learned says that there is a wrapper for at least one field.
	Learned bool
	// Precision is the share of extracted values that are right, and Recall the
	// share of labelled values that were extracted.
	Precision, Recall float64
	// LearnSeconds includes the search for the values in the pages, and failed attempts.
	LearnSeconds float64
	// Failure says why the fields could not be learned together, if so.
	Failure string
}

// Run returns a result for each class and number of examples. The first pages
// are the examples, and all the numbers are tested on the same other pages. At
// most half are examples, so a small site has fewer results, or none. A text
// counts as the labelled one from a word F1 of match.
func Run(pages []Page, match float64) []Result {
	lessons, tests := split(pages[:min(len(pages), MaxPages)])
	defer func() {
		for _, p := range slices.Concat(lessons, tests) {
			p.Release()
		}
	}()
	var results []Result
	for _, count := range exampleCounts {
		if count > len(lessons) {
			break
		}
		results = append(results, measure(LabelFree, learnWithoutLabels, lessons[:count], tests, match))
		for _, class := range examples.All() {
			learn := func(pages []parsed) (extractor, error) { return learnFromLabels(class, pages) }
			results = append(results, measure(class.Name, learn, lessons[:count], tests, match))
		}
	}
	return results
}

type parsed struct {
	*tree.Page
	posts []truth.Post
}

func split(pages []Page) (lessons, tests []parsed) {
	wanted := 0
	for _, count := range exampleCounts {
		if count <= len(pages)/2 {
			wanted = count
		}
	}
	for _, page := range pages {
		p := parsed{tree.ParsePage(page.URL, page.HTML, page.CapturedAt, false), page.Posts}
		if len(lessons) < wanted && len(p.posts) >= minExamplePosts && len(p.posts) <= maxExamplePosts {
			lessons = append(lessons, p)
		} else {
			tests = append(tests, p)
		}
	}
	return lessons, tests
}

// values are the texts that a page has, by field.
type values map[string][]string

func (v values) add(field, text string) {
	if text != "" {
		v[field] = append(v[field], text)
	}
}

type extractor func(*tree.Page) values

// measure takes a learner that may return both an extractor and an error, if it
// learned only a part.
func measure(class string, learn func([]parsed) (extractor, error), lessons, tests []parsed, match float64) Result {
	start := time.Now()
	extract, err := learn(lessons)
	result := Result{Class: class, Examples: len(lessons), Learned: extract != nil, LearnSeconds: time.Since(start).Seconds()}
	if err != nil {
		result.Failure = err.Error()
	}
	if extract == nil {
		return result
	}
	var right, extracted, labelled int
	for _, page := range tests {
		got, want := extract(page.Page), values{}
		for _, post := range page.posts {
			want.add(authorField, post.Author)
			want.add(textField, post.Text)
		}
		for field := range want { // a field that a page leaves unlabelled cannot be scored
			right += countRight(field, got[field], want[field], match)
			extracted, labelled = extracted+len(got[field]), labelled+len(want[field])
		}
	}
	result.Precision, result.Recall = float64(right)/float64(max(extracted, 1)), float64(right)/float64(max(labelled, 1))
	return result
}

// countRight lets each labelled value make one extracted value right.
func countRight(field string, got, want []string, least float64) int {
	if field == authorField {
		least = 1
	}
	var bags []truth.Bag
	for _, text := range want {
		bags = append(bags, truth.NewBag(text))
	}
	for _, text := range got {
		bag := truth.NewBag(text)
		if i := slices.IndexFunc(bags, func(other truth.Bag) bool { return bag.F1(other) >= least }); i >= 0 {
			bags = slices.Delete(bags, i, i+1)
		}
	}
	return len(want) - len(bags)
}

func learnWithoutLabels(lessons []parsed) (extractor, error) {
	var pages []*tree.Page
	for _, example := range lessons {
		pages = append(pages, example.Page)
	}
	templates := post.Learn(pages)
	if len(templates) == 0 {
		return nil, errors.New("no posts were found on the pages")
	}
	return func(p *tree.Page) values {
		found := values{}
		for _, post := range post.Read(templates, p).Posts {
			found.add(authorField, post.Author)
			found.add(textField, post.Text)
		}
		return found
	}, nil
}

func learnFromLabels(class examples.Class, lessons []parsed) (extractor, error) {
	together, _, err := class.Learn(labelled(lessons, fields...))
	wrappers := []*examples.Wrapper{together}
	if err != nil {
		wrappers = nil
		for _, field := range fields {
			if alone, _, err := class.Learn(labelled(lessons, field)); err == nil {
				wrappers = append(wrappers, alone)
			}
		}
	}
	if len(wrappers) == 0 {
		return nil, err
	}
	return func(p *tree.Page) values {
		found := values{}
		for _, w := range wrappers {
			for _, tuple := range w.Extract(p) {
				for i, value := range tuple {
					found.add(w.Fields[i], value.Text)
				}
			}
		}
		return found
	}, err
}

// labelled turns pages into examples of the given fields.
func labelled(pages []parsed, fields ...string) []examples.Example {
	lessons := make([]examples.Example, len(pages))
	for i, page := range pages {
		lessons[i] = examples.Example{Source: page.URL, Page: page.Page}
		for _, post := range page.posts {
			tuple := map[string]string{authorField: post.Author, textField: post.Text}
			maps.DeleteFunc(tuple, func(field, value string) bool { return value == "" || !slices.Contains(fields, field) })
			if len(tuple) > 0 {
				lessons[i].Tuples = append(lessons[i].Tuples, tuple)
			}
		}
	}
	return lessons
}
