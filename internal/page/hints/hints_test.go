package hints

import "testing"

func TestOfName(t *testing.T) {
	for _, c := range []struct {
		names    string
		has, not Class
	}{
		{"post-body", Body, Author},
		{"messageText ugc", Body, Quote},
		{"bbWrapper", Body, Post},
		{"message", Post, Body},
		{"big_username", Author, Body},
		{"design", 0, Signature},
	} {
		if got := OfName(c.names); got&c.has != c.has || got.Has(c.not) {
			t.Errorf("%q suggests %b", c.names, got)
		}
	}
}

func TestIn(t *testing.T) {
	for text, want := range map[string]Label{
		"JOINED:": SaysJoined, "Регистрация": SaysJoined, "于昨天编辑过": SaysEdited, "écrit": SaysWrote, "rejoined editors": 0,
	} {
		if got := In(text); got != want {
			t.Errorf("%q suggests %b, want %b", text, got, want)
		}
	}
}
