package observe

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/text/urls"
)

// ParseModels reads a model file: one model, a JSON list of models, or several
// models one after another. Errors start with the file's name and say where the
// fault is. An unknown key is an error, since it is most likely a misspelling.
func ParseModels(name string, data []byte) ([]forum.Model, error) {
	data, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data) // cannot fail
	objects, err := splitObjects(data)
	if err != nil {
		return nil, fmt.Errorf("%s:%w", name, err)
	}
	if len(objects) == 0 {
		return nil, fmt.Errorf("%s: the file holds no model", name)
	}
	models := make([]forum.Model, len(objects))
	for i, o := range objects {
		if models[i], err = parseModel(data, o); err != nil {
			return nil, fmt.Errorf("%s:%w", name, err)
		}
	}
	return models, nil
}

// FormatModels returns a model file for a person to edit.
func FormatModels(models []forum.Model) ([]byte, error) {
	var file bytes.Buffer
	encoder := json.NewEncoder(&file)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	for _, model := range models {
		if err := encoder.Encode(model); err != nil {
			return nil, err
		}
	}
	return file.Bytes(), nil
}

// An object is the bytes of one model in its file.
type object struct{ start, end int }

func splitObjects(data []byte) ([]object, error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	inList := bytes.HasPrefix(bytes.TrimSpace(data), []byte("["))
	if inList {
		// Checking the whole list first gives errors their true offsets.
		var syntax *json.SyntaxError
		if err := json.Unmarshal(data, new(json.RawMessage)); errors.As(err, &syntax) {
			return nil, atLine(data, int(syntax.Offset)-1, fmt.Errorf("not valid JSON: %w", err))
		}
		if _, err := decoder.Token(); err != nil {
			return nil, atLine(data, 0, err)
		}
	}
	var objects []object
	for !inList || decoder.More() {
		var raw json.RawMessage
		start := int(decoder.InputOffset())
		if err := decoder.Decode(&raw); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, syntaxError(data, start, err)
		}
		end := int(decoder.InputOffset())
		objects = append(objects, object{end - len(raw), end})
	}
	return objects, nil
}

// syntaxError locates the fault in the value that begins at start.
func syntaxError(data []byte, start int, err error) error {
	var syntax *json.SyntaxError
	if errors.As(json.Unmarshal(data[start:], new(json.RawMessage)), &syntax) {
		start, err = start+int(syntax.Offset)-1, syntax
	}
	if strings.Contains(err.Error(), "escape") {
		err = fmt.Errorf(`%w (in JSON, write \d as \\d)`, err)
	}
	return atLine(data, start, fmt.Errorf("not valid JSON: %w", err))
}

func parseModel(data []byte, o object) (forum.Model, error) {
	text := data[o.start:o.end]
	// The version comes first: a newer format may have keys that this one lacks.
	var model forum.Model
	_ = json.Unmarshal(text, &model) // reported below, with its place
	if model.Version > forum.ModelVersion {
		return model, atLine(data, o.start, checkVersion(model.Version))
	}

	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	model = forum.Model{}
	var mismatch *json.UnmarshalTypeError
	if err := decoder.Decode(&model); errors.As(err, &mismatch) {
		what := "a model"
		if mismatch.Field != "" {
			what = mismatch.Field
		}
		return model, atLine(data, o.start+int(mismatch.Offset)-1,
			fmt.Errorf("%s must be %s; found %s", what, jsonKind(mismatch.Type), mismatch.Value))
	} else if err != nil {
		key := strings.TrimPrefix(err.Error(), "json: unknown field ")
		return model, atLine(data, o.start+max(bytes.Index(text, []byte(key)), 0), fmt.Errorf("unknown key %s", key))
	}

	if model.Site == "" {
		return model, atLine(data, o.start, errors.New(`"site" is missing: it names the host that the model is for`))
	}
	if !strings.Contains(model.Site, "://") {
		model.Site = "http://" + model.Site
	}
	if model.Site = urls.Site(model.Site); model.Site == "" {
		return model, atLine(data, o.start, errors.New(`"site" must be a host name`))
	}
	if err := checkVersion(model.Version); err != nil {
		return model, atLine(data, o.start, err)
	}
	if _, err := New([]forum.Model{model}); err != nil {
		return model, atLine(data, o.start, err)
	}
	return model, nil
}

func checkVersion(version int) error {
	switch {
	case version < 1:
		return fmt.Errorf(`"version" is missing or below 1; this release writes version %d`, forum.ModelVersion)
	case version > forum.ModelVersion:
		return fmt.Errorf("the model has format version %d, and this release reads up to version %d: use a newer Threadmill",
			version, forum.ModelVersion)
	}
	return nil
}

func jsonKind(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Slice:
		return "a list"
	case reflect.Struct, reflect.Map:
		return "an object"
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Int:
		return "a whole number"
	default:
		return "a number"
	}
}

func atLine(data []byte, offset int, err error) error {
	return fmt.Errorf("%d: %w", 1+bytes.Count(data[:min(max(offset, 0), len(data))], []byte("\n")), err)
}
