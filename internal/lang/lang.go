// Package lang tells the language of a thread.
package lang

import "github.com/abadojack/whatlanggo"

// Detect returns the ISO 639-1 code of the text's language. Where the text is
// too short to tell, it returns the declared language, which may be empty.
func Detect(text, declared string) string {
	if info := whatlanggo.Detect(text[:min(len(text), 1024)]); info.IsReliable() {
		return info.Lang.Iso6391()
	}
	return declared
}
