package cli

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/threadmill/threadmill/internal/job"
)

func TestSizes(t *testing.T) {
	for text, want := range map[string]sizeFlag{
		"512MiB": 512 << 20, "512Mi": 512 << 20, "512mb": 512 << 20, "1.5 G": 3 << 29, "64k": 64 << 10, "100000": 100000, "7B": 7,
		"": 0, "M": 0, "-1G": 0, "1,5G": 0, "NaN": 0, "1e30": 0, "1MM": 0,
	} {
		var got sizeFlag
		if err := got.Set(text); got != want || (err == nil) != (want > 0) {
			t.Errorf("%q is %d, %v; want %d", text, got, err, want)
		}
	}
}

func TestShardsCountFromZeroOrOne(t *testing.T) {
	var last, first shardFlag
	if last.Set("4/4") != nil || first.Set("0/4") != nil || last != first {
		t.Errorf("4/4 is %v, and 0/4 is %v", last, first)
	}
}

func TestSiteListsAsPeopleSaveThem(t *testing.T) {
	for _, text := range []string{
		"a.test\nb\n",
		"\ufeff# mine\r\n a.test \r\n\r\n\"b\" # and this",
		"\xff\xfea\x00.\x00t\x00e\x00s\x00t\x00\r\x00b\x00",
	} {
		name := filepath.Join(t.TempDir(), "sites.txt")
		if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		if got, err := readSiteList(name); !slices.Equal(got, []string{"a.test", "b"}) {
			t.Errorf("%q gives %q, %v", text, got, err)
		}
	}
}

func TestProgressIsABarOnlyOnATerminal(t *testing.T) {
	show := func(terminal bool) string {
		var out strings.Builder
		now := time.Unix(1e9, 0)
		d := &display{out: &out, terminal: terminal, now: func() time.Time { return now }}
		for done := int64(2); done <= 4; done++ {
			d.update(job.Progress{Stage: job.Scan, Done: done << 30, Total: 8 << 30, Resumed: 2 << 30})
			now = now.Add(8 * time.Second)
		}
		newLogger(d).Warn("a\x1b[2J.warc is cut", "offset", 7)
		d.close()
		return out.String()
	}
	const warning = "warning: a [2J.warc is cut offset=7\n"
	if got, want := show(false), "scan: 25% of 8.0 GiB\nscan: 50% of 8.0 GiB, 128 MiB/s, 32s left\n"+warning; got != want {
		t.Errorf("lines:\n%s", got)
	}
	bar := regexp.MustCompile(`scan +\[=+>-+\] 50% of 8.0 GiB, 128 MiB/s, 32s left`)
	if got := show(true); !bar.MatchString(got) || !strings.Contains(got, warning) {
		t.Errorf("bar: %q", got)
	}
}

func TestInterruptionSaysHowToGoOn(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	var stderr strings.Builder
	status := execute(ctx, []string{"run", "--out", t.TempDir(), "-"}, strings.NewReader(""), io.Discard, &stderr)
	if status != exitInterrupted || !strings.Contains(stderr.String(), "resumes") {
		t.Errorf("status %d: %s", status, &stderr)
	}
}
