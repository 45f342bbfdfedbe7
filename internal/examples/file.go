package examples

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	formatName = "threadmill-wrapper"
	// formatVersion rises when an older release would misread a new file.
	formatVersion = 1
)

// PageField is the name under which output gives a tuple's page. No field has it.
const PageField = "_page"

// file is a wrapper as it is saved.
type file[R any] struct {
	Format  string   `json:"format"`
	Version int      `json:"version"`
	Class   string   `json:"class"`
	Fields  []string `json:"fields"`
	Wrapper R        `json:"wrapper"`
}

// Marshal returns the wrapper as indented JSON.
func (w *Wrapper) Marshal() ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false) // paths and delimiters are full of < and >
	encoder.SetIndent("", "  ")
	err := encoder.Encode(file[rules]{formatName, formatVersion, w.Class, w.Fields, w.rules})
	return out.Bytes(), err
}

// Unmarshal reads a wrapper that Marshal wrote and that a person may have edited.
func Unmarshal(data []byte) (*Wrapper, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, err
	}
	var head file[json.RawMessage]
	err = json.Unmarshal(data, &head)
	var syntax *json.SyntaxError
	switch {
	case errors.As(err, &syntax):
		return nil, fmt.Errorf("not a wrapper file: line %d: %w", 1+bytes.Count(data[:min(int(syntax.Offset), len(data))], []byte("\n")), err)
	case head.Format != formatName:
		return nil, fmt.Errorf(`not a wrapper file: "format" is not %q`, formatName)
	case head.Version > formatVersion:
		return nil, fmt.Errorf("the wrapper has format version %d, and this release reads up to %d; use a newer Threadmill", head.Version, formatVersion)
	case err != nil:
		return nil, explain(err)
	case head.Version < 1 || head.Wrapper == nil:
		return nil, errors.New(`"version" or "wrapper" is missing`)
	}
	class, err := Named(head.Class)
	if err != nil {
		return nil, err
	}
	if err := checkFields(head.Fields); err != nil {
		return nil, err
	}
	w := &Wrapper{Class: class.Name, Fields: head.Fields, rules: class.empty()}
	decoder := json.NewDecoder(bytes.NewReader(head.Wrapper))
	decoder.DisallowUnknownFields() // a misspelled key must not be ignored
	if err := decoder.Decode(w.rules); err != nil {
		return nil, fmt.Errorf(`"wrapper" is not one of class %s: %w`, class.Name, explain(err))
	}
	if err := w.rules.Prepare(w.Fields); err != nil {
		return nil, err
	}
	return w, nil
}

// explain words a decoding error in the terms of the file, not of Go.
func explain(err error) error {
	var mismatch *json.UnmarshalTypeError
	if errors.As(err, &mismatch) && mismatch.Field != "" {
		return fmt.Errorf("%q cannot be a JSON %s", mismatch.Field, mismatch.Value)
	}
	return errors.New(strings.TrimPrefix(err.Error(), "json: "))
}

func checkFields(fields []string) error {
	if len(fields) == 0 {
		return errors.New("there are no fields")
	}
	for i, name := range fields {
		switch {
		case name == "" || strings.Contains(name, ","):
			return fmt.Errorf("field %q: a name must not be empty or have a comma", name)
		case name == PageField:
			return fmt.Errorf("field %q: the output uses that name for the page", name)
		case slices.Contains(fields[:i], name):
			return fmt.Errorf("field %q is listed twice", name)
		}
	}
	return nil
}
