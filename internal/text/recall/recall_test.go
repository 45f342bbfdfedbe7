package recall

import (
	"strconv"
	"strings"
	"testing"
)

func TestResultsAreThoseOfTheFunction(t *testing.T) {
	calls := 0
	join := Func(func(a, b string) string { calls++; return a + "|" + b })
	for n := range 3 * slots {
		text := strconv.Itoa(n)
		for _, pair := range [][2]string{{text, ""}, {"", text}, {text[:1], text[1:]}, {text, strings.Repeat("x", maxBytes)}} {
			if got := join(pair[0], pair[1]); got != pair[0]+"|"+pair[1] {
				t.Fatalf("got %q for %q", got, pair)
			}
		}
	}
	calls = 0
	for range 3 {
		join("a", "b")
	}
	if calls != 1 {
		t.Errorf("the function ran %d times for one question", calls)
	}
}
