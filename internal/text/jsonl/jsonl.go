// Package jsonl reads line-based files as people save them: with a byte order
// mark, in UTF-16, with CRLF line ends or with blank lines. Its errors name the
// file and the line. It imports no other Threadmill package.
package jsonl

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"reflect"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A Line is the value on one line of a file.
type Line[T any] struct {
	Number int // from 1, counting blank lines too
	Value  T
}

// Read yields the JSON value on each line that is not blank. An error is the
// last value.
func Read[T any](path string) iter.Seq2[Line[T], error] {
	return func(yield func(Line[T], error) bool) {
		for text, err := range Text(path) {
			line := Line[T]{Number: text.Number}
			if err == nil {
				if err = json.Unmarshal([]byte(text.Value), &line.Value); err != nil {
					err = fmt.Errorf("%s:%d: %w", path, line.Number, explain(err))
				}
			}
			if !yield(line, err) || err != nil {
				return
			}
		}
	}
}

// Text yields each line that is not blank, without the white space around it.
// An error is the last value.
func Text(path string) iter.Seq2[Line[string], error] {
	return func(yield func(Line[string], error) bool) {
		file, err := os.Open(path)
		if err != nil {
			yield(Line[string]{}, err)
			return
		}
		defer file.Close()
		lines := bufio.NewReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
		for number, last := 1, false; !last; number++ {
			text, err := lines.ReadString('\n')
			if last = errors.Is(err, io.EOF); last {
				err = nil
			}
			if err == nil && (!utf8.ValidString(text) || strings.Contains(text, "\x00")) {
				err = errors.New("not UTF-8, nor UTF-16 with a byte order mark; unpack the file, or save it as UTF-8")
			}
			if err != nil {
				yield(Line[string]{}, fmt.Errorf("%s:%d: %w", path, number, err))
				return
			}
			// Files that were joined with cat have a mark at the start of each part.
			text = strings.TrimSpace(strings.TrimPrefix(text, "\ufeff"))
			if text != "" && !yield(Line[string]{number, text}, nil) {
				return
			}
		}
	}
}

// explain words a decoding error in the terms of JSON, not of Go.
func explain(err error) error {
	var mismatch *json.UnmarshalTypeError
	if errors.As(err, &mismatch) {
		subject := "the line"
		if mismatch.Field != "" {
			subject = fmt.Sprintf("%q", mismatch.Field)
		}
		return fmt.Errorf("%s must be %s, but is a JSON %s", subject, kindName(mismatch.Type.Kind()), mismatch.Value)
	}
	var syntax *json.SyntaxError
	if errors.As(err, &syntax) {
		return fmt.Errorf("not valid JSON (each line must hold one whole object): %w", err)
	}
	return err
}

func kindName(kind reflect.Kind) string {
	switch kind {
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice, reflect.Array:
		return "a list"
	case reflect.Struct, reflect.Map:
		return "an object"
	case reflect.Float32, reflect.Float64:
		return "a number"
	default:
		return "a whole number"
	}
}
