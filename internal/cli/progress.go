package cli

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"
	"sync"
	"time"
	"unicode"

	"golang.org/x/term"

	"github.com/threadmill/threadmill/internal/job"
)

const (
	// lineInterval is how often progress gets a line where there is no terminal.
	lineInterval = 10 * time.Second
	maxBarWidth  = 30
)

// A display shows a job's progress: as a bar that stays below the log on a
// terminal, and as plain lines elsewhere.
type display struct {
	out io.Writer
	// width gives that of the terminal. It is nil if there is none.
	width func() int
	now   func() time.Time

	mu                   sync.Mutex
	stage                job.Stage
	stageStart, lastLine time.Time
	shown                int // the length of the bar on the screen
}

func newDisplay(out io.Writer) *display {
	d := &display{out: out, now: time.Now}
	if file, ok := out.(*os.File); ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" {
		d.width = func() int {
			if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
				return width
			}
			return 80
		}
	}
	return d
}

func (d *display) update(p job.Progress) {
	d.mu.Lock()
	defer d.mu.Unlock()
	now := d.now()
	if p.Stage != d.stage {
		d.stage, d.stageStart, d.lastLine = p.Stage, now, time.Time{}
	}
	figures := describeProgress(p, now.Sub(d.stageStart))
	if d.width != nil {
		d.draw(progressBar(p, figures, d.width()-1))
	} else if now.Sub(d.lastLine) >= lineInterval {
		d.lastLine = now
		fmt.Fprintf(d.out, "%s: %s\n", p.Stage, figures)
	}
}

// draw replaces the bar. It uses no escape codes, which some consoles lack.
func (d *display) draw(bar string) {
	if d.shown > 0 || bar != "" {
		fmt.Fprintf(d.out, "\r%-*s\r", d.shown, bar)
	}
	d.shown = len(bar)
}

// Write prints a line of the log in place of the bar, which the next update redraws.
func (d *display) Write(line []byte) (int, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.draw("")
	return d.out.Write(line)
}

func (d *display) close() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.draw("")
}

func progressBar(p job.Progress, figures string, width int) string {
	line := fmt.Sprintf("%-7s ", p.Stage)
	if room := min(width-len(line)-len(figures)-len("[] "), maxBarWidth); room > 0 && p.Total > 0 {
		filled := int(float64(room) * float64(p.Done) / float64(p.Total))
		line += "[" + strings.Repeat("=", filled) + strings.Repeat(" ", room-filled) + "] "
	}
	line += figures
	return line[:max(min(len(line), width), 0)]
}

func describeProgress(p job.Progress, elapsed time.Duration) string {
	amount := func(n float64) string { return counted(int64(n), "page") }
	if p.Stage == job.Scan {
		amount = formatBytes
	}
	switch {
	case p.Total == 0 && p.Done == 0:
		return "started"
	case p.Total == 0:
		return amount(float64(p.Done)) + " so far"
	}
	text := fmt.Sprintf("%d%% of %s", 100*p.Done/p.Total, amount(float64(p.Total)))
	if p.Done > p.Resumed && elapsed > 0 {
		rate := float64(p.Done-p.Resumed) / elapsed.Seconds()
		left := time.Duration(float64(p.Total-p.Done)/rate) * time.Second
		text += fmt.Sprintf(", %s/s, %s left", amount(rate), left)
	}
	return text
}

// newLogger returns a logger that writes plain lines for people.
func newLogger(out io.Writer) *slog.Logger { return slog.New(&lineHandler{out: out}) }

type lineHandler struct {
	out   io.Writer
	attrs string
}

func (h *lineHandler) Enabled(_ context.Context, level slog.Level) bool {
	return level >= slog.LevelInfo
}

func (h *lineHandler) WithGroup(string) slog.Handler { return h }

func (h *lineHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	with := *h
	for _, attr := range attrs {
		with.attrs += " " + attr.String()
	}
	return &with
}

func (h *lineHandler) Handle(_ context.Context, record slog.Record) error {
	line := record.Message + h.attrs
	if record.Level >= slog.LevelWarn {
		line = "warning: " + line
	}
	for attr := range record.Attrs {
		line += " " + attr.String()
	}
	// A message may quote an archive, which must not steer the terminal.
	line = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, line)
	_, err := fmt.Fprintln(h.out, line)
	return err
}
