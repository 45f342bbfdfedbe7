// Package jsonl reads line-based files as people save them: with a byte order
// mark, in UTF-16, with any line ends or with blank lines. Its errors name the
// file and the line. It imports no other Threadmill package.
package jsonl

import (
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

// A Line is the value that starts on one line of a file.
type Line[T any] struct {
	Number int // from 1, counting blank lines too
	Value  T
}

// Read yields each JSON value of a file, or each item of its arrays. A value
// may take any number of lines. An error is the last value.
func Read[T any](path string) iter.Seq2[Line[T], error] {
	return func(yield func(Line[T], error) bool) {
		text, err := load(path)
		if err != nil {
			yield(Line[T]{}, err)
			return
		}
		for raw, err := range values(text) {
			line := Line[T]{Number: raw.Number}
			if err == nil {
				err = json.Unmarshal(raw.Value, &line.Value)
			}
			if err != nil {
				err = fmt.Errorf("%s:%d: %w", path, line.Number, explain(err))
			}
			if !yield(line, err) || err != nil {
				return
			}
		}
	}
}

func values(text string) iter.Seq2[Line[json.RawMessage], error] {
	return func(yield func(Line[json.RawMessage], error) bool) {
		decoder := json.NewDecoder(strings.NewReader(text))
		for number, counted, inArray := 1, 0, false; ; {
			rest := strings.TrimLeft(text[decoder.InputOffset():], " \t\n,")
			start := len(text) - len(rest)
			number, counted = number+strings.Count(text[counted:start], "\n"), start
			line := Line[json.RawMessage]{Number: number}
			var err error
			switch {
			case !inArray && strings.HasPrefix(rest, "["), inArray && strings.HasPrefix(rest, "]"):
				_, err = decoder.Token()
				inArray = !inArray
			case rest == "" && inArray:
				err = io.ErrUnexpectedEOF
			case rest == "":
				return
			default:
				err = decoder.Decode(&line.Value)
			}
			if (err != nil || line.Value != nil) && (!yield(line, err) || err != nil) {
				return
			}
		}
	}
}

// Text yields each line that is not blank, without the white space around it.
// An error is the last value.
func Text(path string) iter.Seq2[Line[string], error] {
	return func(yield func(Line[string], error) bool) {
		text, err := load(path)
		if err != nil {
			yield(Line[string]{}, err)
			return
		}
		for i, line := range strings.Split(text, "\n") {
			if line != "" && !yield(Line[string]{i + 1, line}, nil) {
				return
			}
		}
	}
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// load returns a file in UTF-8, with each line trimmed and ended by LF.
func load(path string) (string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	data, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data) // cannot fail
	lines := strings.Split(lineEnds.Replace(string(data)), "\n")
	for i, line := range lines {
		if !utf8.ValidString(line) || strings.Contains(line, "\x00") {
			return "", fmt.Errorf("%s:%d: not UTF-8, nor UTF-16 with a byte order mark; unpack the file, or save it as UTF-8", path, i+1)
		}
		// Files that were joined with cat have a mark at the start of each part.
		lines[i] = strings.TrimSpace(strings.TrimPrefix(line, "\ufeff"))
	}
	return strings.Join(lines, "\n"), nil
}

// explain words a decoding error in the terms of JSON, not of Go.
func explain(err error) error {
	var mismatch *json.UnmarshalTypeError
	if errors.As(err, &mismatch) {
		subject := "the value"
		if mismatch.Field != "" {
			subject = fmt.Sprintf("%q", mismatch.Field)
		}
		return fmt.Errorf("%s must be %s, but is a JSON %s", subject, kindName(mismatch.Type.Kind()), mismatch.Value)
	}
	var syntax *json.SyntaxError
	if errors.As(err, &syntax) || errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("not valid JSON, in the value that starts on this line: %w", err)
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
