package extsort

import (
	"bytes"
	"errors"
	"reflect"
	"testing"
	"time"
)

type sample struct {
	n     int
	share float64
	flag  bool
	at    time.Time
	names []string
	maybe *int64
}

func sampleLayout(c *Codec, s *sample) {
	Int(c, &s.n)
	c.Float(&s.share)
	c.Bool(&s.flag)
	c.Time(&s.at)
	Slice(c, &s.names, String)
	Pointer(c, &s.maybe, Int)
}

var full = sample{-7, 0.25, true, time.Date(1965, 2, 3, 4, 5, 6, 7000, time.UTC), []string{"", "a\x00é"}, new(int64(0))}

func TestValuesSurvive(t *testing.T) {
	for _, want := range []sample{{}, full} {
		var got sample
		rest, err := Decode(string(Append(nil, &want, sampleLayout))+"rest", &got, sampleLayout)
		if err != nil || rest != "rest" || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %q, %v; want %+v", got, rest, err, want)
		}
	}
}

func TestEveryCutIsNoticed(t *testing.T) {
	data := string(Append(nil, &full, sampleLayout))
	for size := range len(data) {
		if _, err := Decode(data[:size], new(sample), sampleLayout); !errors.Is(err, ErrDamaged) {
			t.Errorf("%d of %d bytes: %v", size, len(data), err)
		}
	}
}

func TestLaterSortsFirst(t *testing.T) {
	times := []time.Time{time.Unix(2e9, 0), time.Unix(1, 0), time.Unix(-1, 0), {}}
	for i := 1; i < len(times); i++ {
		if bytes.Compare(AppendLatestFirst(nil, times[i-1]), AppendLatestFirst(nil, times[i])) >= 0 {
			t.Errorf("%v does not sort before %v", times[i-1], times[i])
		}
	}
}
