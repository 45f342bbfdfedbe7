// Package words holds the word lists, as data: one file in lists/ for each
// language, with a line for each meaning. README.md says how to add to them.
//
// How a word is matched is the business of the package that asks for it.
package words

import (
	"embed"
	"fmt"
	"io/fs"
	"strings"
	"sync"
)

//go:embed lists/*.txt
var files embed.FS

// A List is one language's words of one meaning.
type List struct {
	Language string
	text     string
}

// Words returns the words, in the order of their file.
func (l List) Words() []string { return l.appendTo(nil) }

func (l List) appendTo(words []string) []string {
	for word := range strings.FieldsSeq(l.text) {
		words = append(words, strings.ReplaceAll(word, "~", " "))
	}
	return words
}

var byMeaning = sync.OnceValue(func() map[string][]List {
	lists, err := load(files)
	if err != nil {
		panic(err) // the files are embedded, and every test loads them
	}
	return lists
})

// load only files the lines by meaning. Words are split when they are asked for.
func load(fsys fs.FS) (map[string][]List, error) {
	entries, err := fs.ReadDir(fsys, "lists")
	if err != nil {
		return nil, err
	}
	all := map[string][]List{}
	for _, entry := range entries {
		file, err := fs.ReadFile(fsys, "lists/"+entry.Name())
		if err != nil {
			return nil, err
		}
		language, number := strings.TrimSuffix(entry.Name(), ".txt"), 0
		for line := range strings.Lines(strings.TrimPrefix(string(file), "\ufeff")) {
			number++
			if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
				continue
			}
			meaning, text, ok := strings.Cut(line, ":")
			if !ok || strings.Contains(meaning, " ") {
				return nil, fmt.Errorf(`lists/%s:%d: want "meaning: word word"`, entry.Name(), number)
			}
			if lists := all[meaning]; len(lists) > 0 && lists[len(lists)-1].Language == language {
				lists[len(lists)-1].text += " " + text
			} else {
				all[meaning] = append(lists, List{language, text})
			}
		}
	}
	return all, nil
}

// Lists returns a meaning's list in each language that has one. Callers must
// not change the slice. It panics on a meaning that no file names.
func Lists(meaning string) []List {
	lists := byMeaning()[meaning]
	if lists == nil {
		panic(fmt.Sprintf("words: no list has the meaning %q", meaning))
	}
	return lists
}

// In returns a meaning's words in one language.
func In(language, meaning string) []string {
	for _, list := range Lists(meaning) {
		if list.Language == language {
			return list.Words()
		}
	}
	return nil
}

// Of returns the words of all languages that have one of the meanings.
func Of(meanings ...string) []string {
	var words []string
	for _, meaning := range meanings {
		for _, list := range Lists(meaning) {
			words = list.appendTo(words)
		}
	}
	return words
}

// Index maps each word to the union of the flags of its meanings.
func Index[Flags ~uint16 | ~uint32](meanings map[Flags]string) map[string]Flags {
	index := map[string]Flags{}
	for flags, meaning := range meanings {
		for _, word := range Of(meaning) {
			index[word] |= flags
		}
	}
	return index
}

// A Set is the words of some meanings, ready to be looked up.
type Set struct {
	words map[string]bool
	// lengths has, for each first byte, a bit for each length. It turns most other words away unhashed.
	lengths [256]uint32
}

// SetOf returns the set of [Of]'s words.
func SetOf(meanings ...string) *Set {
	words := Of(meanings...)
	s := &Set{words: make(map[string]bool, len(words))}
	for _, word := range words {
		s.words[word] = true
		s.lengths[word[0]|0x20] |= 1 << (len(word) % 32)
	}
	return s
}

func (s *Set) mayHave(word string) bool {
	return word != "" && s.lengths[word[0]|0x20]&(1<<(len(word)%32)) != 0
}

// Has reports whether the set holds a word exactly.
func (s *Set) Has(word string) bool { return s.mayHave(word) && s.words[word] }

// HasFolded reports whether the set holds an ASCII word, in whatever case.
func (s *Set) HasFolded(word string) bool { return s.mayHave(word) && s.words[strings.ToLower(word)] }

// Parts are ASCII words to be found inside names, as "crumb" is in "breadCrumbs".
type Parts []string

// PartsOf returns a meaning's words as parts.
func PartsOf(meaning string) Parts { return Of(meaning) }

// In reports whether a name holds one of the parts, with or without a capital.
func (parts Parts) In(name string) bool {
	for _, part := range parts {
		for rest := name; len(rest) >= len(part); {
			at := strings.Index(rest[1:], part[1:])
			if at < 0 {
				break
			}
			if rest[at]|0x20 == part[0] {
				return true
			}
			rest = rest[at+1:]
		}
	}
	return false
}
