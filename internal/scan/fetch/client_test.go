package fetch

import (
	"net/http"
	"net/http/httptest"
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

func TestARedirectCountsAsARequest(t *testing.T) {
	mux := http.NewServeMux()
	mux.Handle("/old", http.RedirectHandler("/new", http.StatusFound))
	mux.HandleFunc("/new", func(http.ResponseWriter, *http.Request) {})
	server := httptest.NewServer(mux)
	defer server.Close()
	client, began := New(Options{Rate: 1.0 / 3600}), time.Now()
	stream, err := client.Open(t.Context(), server.URL+"/old", 0, ToEnd)
	if err != nil {
		t.Fatal(err)
	}
	stream.Close()
	if wait := client.serverOf(server.URL).notBefore.Sub(began); wait.Round(time.Hour) != 2*time.Hour {
		t.Errorf("at one request an hour, the third may come after %v", wait)
	}
}
