package spreadsheet

import "testing"

func TestDefuse(t *testing.T) {
	for _, formula := range []string{"=1+1", "+1", "-1", "@SUM(A1)", " =1", "\tx", "\rx", "＝1"} {
		if got := Defuse(formula); got != "'"+formula {
			t.Errorf("Defuse(%q) = %q", formula, got)
		}
	}
	for _, text := range []string{"", "a=1", "ann@example.org"} {
		if got := Defuse(text); got != text {
			t.Errorf("Defuse(%q) = %q", text, got)
		}
	}
}
