package jsonl

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

type row struct {
	Name string `json:"name"`
}

// read prints each line's number and name, then any error.
func read(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "f")
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	text := ""
	for line, err := range Read[row](path) {
		if err != nil {
			return text + strings.TrimPrefix(err.Error(), path)
		}
		text += fmt.Sprintf("%d=%s ", line.Number, line.Value.Name)
	}
	return text
}

func TestReadTakesFilesAsPeopleSaveThem(t *testing.T) {
	plain := "{\"name\": \"é\"}\n\n {\"other\": 1, \"name\": \"水\"}"
	saved := map[string]string{"plain": plain, "BOM": "\ufeff" + plain, "CRLF": strings.ReplaceAll(plain, "\n", "\r\n") + "\r\n\r\n"}
	saved["CR"] = strings.ReplaceAll(plain, "\n", "\r")
	saved["an array"] = "[{\"name\":\n\"é\"},\n{\"name\": \"水\"}\n]\n"
	saved["two arrays"] = "[{\"name\": \"é\"}]\n[]\n\ufeff[{\"name\": \"水\"}]"
	saved["indented"] = "{\"name\": \"é\"\n}\n{\n  \"name\": \"水\"\n}"
	for _, order := range []unicode.Endianness{unicode.BigEndian, unicode.LittleEndian} {
		encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(plain)
		if err != nil {
			t.Fatal(err)
		}
		saved[fmt.Sprint("UTF-16 ", order)] = encoded
	}
	for name, content := range saved {
		if got := read(t, content); got != "1=é 3=水 " {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestErrorsNameTheLine(t *testing.T) {
	for content, want := range map[string]string{
		"{}\n{\"name\": 3}":    `1= :2: "name" must be a string, but is a JSON number`,
		"{\x00}\x00":           ":1: not UTF-8, nor UTF-16 with a byte order mark",
		"[{},\n[]]":            "1= :2: the value must be an object, but is a JSON array",
		"{}\n{\n{}":            "1= :2: not valid JSON",
		"[{},\n{}":             "1= 2= :2: not valid JSON",
		"[{}\n{}]":             "1= :2: not valid JSON",
		"{\"name\": \"\xe9\"}": ":1: not UTF-8",
	} {
		if got := read(t, content); !strings.HasPrefix(got, want) {
			t.Errorf("%q: got %q, want %q", content, got, want)
		}
	}
}
