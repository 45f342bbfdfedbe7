package memo

import "testing"

func TestComputesOncePerKeyInARow(t *testing.T) {
	var slot Slot
	calls := 0
	count := func() int { calls++; return calls }
	for i, step := range []struct {
		key  string
		want int
	}{{"a", 1}, {"a", 1}, {"b", 2}, {"a", 3}} {
		if got := Get(&slot, step.key, count); got != step.want {
			t.Errorf("step %d: got %d, want %d", i, got, step.want)
		}
	}
}
