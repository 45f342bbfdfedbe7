package signature

import (
	"strings"
	"testing"
)

func TestCut(t *testing.T) {
	for text, want := range map[string]string{
		"Oil it.\n-- \nAnn":                                      "Ann",
		"Oil it.\n_________________\nAnn\n--\nLeeds":             "Ann\n--\nLeeds",
		"--\nOil it.":                                            "",
		"Oil it.\n" + strings.Repeat("_", 40) + "\nThen ride.":   "",
		"Oil it.\n--\n" + strings.Repeat("Then ride far. ", 100): "",
	} {
		own, got, found := Cut(text)
		if got != want || found != (want != "") || found && own != "Oil it." || !found && own != text {
			t.Errorf("%q is cut into %q and %q", text, own, got)
		}
	}
}
