package fetch

import (
	"testing"
	"time"
)

func TestTheDefaultsOutlastABusyHour(t *testing.T) {
	client := New(Options{})
	waits, total := client.newWaits(), time.Duration(0)
	for range client.opts.Attempts - 1 {
		total += waits.NextBackOff()
	}
	if total < time.Hour {
		t.Errorf("a file is given up after %v", total)
	}
}
