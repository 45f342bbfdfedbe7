package record

import (
	"fmt"
	"testing"
	"time"
)

func TestHeaders(t *testing.T) {
	for text, want := range map[string]string{
		"WARC/1.1\nWARC-Type: response\nWARC-Target-URI: <http://a/>\nContent-Length: 007\n\n": "response http://a/ 7 <nil>",
		"http://a/b c 192.0.2.1 20010203040506 text/html 12\n":                                 "response http://a/b c 12 <nil>",
		"WARC/1.1\r\nWARC-Type: response\r\nContent-Len":                                       "response  -1 header is cut short",
		"WARC/1.1\nWARC-Type: a\nContent-Length: 99999999999999999999\n\n":                     "a  -1 record has no valid length",
		"WARC/1.1\nWARC-Type: a\nX: yWARC/1.1\nWARC-Type: b\nContent-Length: 1\n\n":            "b  -1 record's header is damaged or cut short",
		"Date: 192.0.2.1 20010203040506 text/html 12\n":                                        "  -1 junk where a record should start",
	} {
		var h Header
		err := h.Parse([]byte(text))
		if got := fmt.Sprintf("%s %s %d %v", h.Type, h.URL, h.Length, err); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestDates(t *testing.T) {
	for date, want := range map[string]string{
		"2020-02-03T04:05:06.789Z": "2020-02-03T04:05:06.789Z",
		"2020-02-03T04:05:06-0800": "2020-02-03T12:05:06Z",
		"20200203040506":           "2020-02-03T04:05:06Z",
		"2020-02-65T04:05:06Z":     "0001-01-01T00:00:00Z",
	} {
		h := Header{Date: []byte(date)}
		if got := h.Time().Format(time.RFC3339Nano); got != want {
			t.Errorf("%s: got %s, want %s", date, got, want)
		}
	}
}
