package merge

import "testing"

func TestFingerprint(t *testing.T) {
	const title, opening = "Chain slips", "It jumps two teeth whenever I climb in gear 3."
	want := fingerprint(title, opening)
	for _, c := range []struct {
		title, opening string
		same           bool
	}{
		{"[bikes] Chain Slips! [solved]", "It jumps two teeth\nwhenever I climb, in gear 3", true},
		{"Chain squeaks", opening, false},
		{title, "It jumps two teeth whenever I climb in gear 4.", false},
	} {
		if got := fingerprint(c.title, c.opening); got == "" || (got == want) != c.same {
			t.Errorf("%v: %q, beside %q", c, got, want)
		}
	}
	if short, wordless := fingerprint("Hello", "I am new here."), fingerprint(opening+opening, "…"); short+wordless != "" {
		t.Errorf("too few words gave %q and %q", short, wordless)
	}
}
