package urls

import (
	"fmt"
	"strings"
	"testing"
)

func describe(a Address) string {
	text := fmt.Sprintf("%s %s at %s", [...]string{"unknown", "thread", "board", "aside"}[a.Kind], a.ID, strings.TrimPrefix(a.First, host))
	if a.Page > 0 {
		text += fmt.Sprint(", page ", a.Page)
	}
	if a.Offset > 0 {
		text += fmt.Sprint(", offset ", a.Offset)
	}
	if a.Jump {
		text += ", a jump"
	}
	if a.Echo {
		text += ", an echo"
	}
	return text
}

func TestHabits(t *testing.T) {
	for i, h := range habits {
		t.Run(h.name, func(t *testing.T) {
			if got := describe(parse(host+h.example, "")); got != h.reads {
				t.Errorf("%s reads %q, want %q", h.example, got, h.reads)
			}
			habits[i].tokens = nil
			defer func() { habits[i] = h }()
			if describe(parse(host+h.example, "")) == h.reads {
				t.Errorf("%s reads the same without the habit", h.example)
			}
		})
	}
}
