package cli

import (
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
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
	out      io.Writer
	terminal bool
	now      func() time.Time

	mu                   sync.Mutex
	stage                job.Stage
	stageStart, lastLine time.Time
	// bars and bar are nil while no bar is shown.
	bars *mpb.Progress
	bar  *mpb.Bar
	// label and figures are the strings on either side of the bar.
	label, figures atomic.Value
}

func newDisplay(out io.Writer) *display {
	return &display{out: out, terminal: isTerminal(out), now: time.Now}
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

func (d *display) update(p job.Progress) {
	d.show(p, func(elapsed time.Duration) string { return describeProgress(p, elapsed) })
}

// show gives describe the time since the stage began.
func (d *display) show(p job.Progress, describe func(elapsed time.Duration) string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	now := d.now()
	if p.Stage != d.stage {
		d.stage, d.stageStart, d.lastLine = p.Stage, now, time.Time{}
	}
	figures := describe(now.Sub(d.stageStart))
	if d.terminal {
		d.moveBar(p, figures)
	} else if now.Sub(d.lastLine) >= lineInterval {
		d.lastLine = now
		fmt.Fprintf(d.out, "%s: %s\n", p.Stage, figures)
	}
}

func (d *display) moveBar(p job.Progress, figures string) {
	d.label.Store(fmt.Sprintf("%-7s", p.Stage))
	d.figures.Store(figures)
	if d.bar == nil {
		text := func(v *atomic.Value) decor.Decorator {
			return decor.Any(func(decor.Statistics) string { return v.Load().(string) })
		}
		d.bars = mpb.New(mpb.WithOutput(d.out), mpb.WithAutoRefresh())
		d.bar = d.bars.AddBar(0, mpb.BarWidth(maxBarWidth), mpb.PrependDecorators(text(&d.label)), mpb.AppendDecorators(text(&d.figures)))
	}
	d.bar.SetTotal(p.Total, false)
	d.bar.SetCurrent(min(p.Done, p.Total))
}

// Write prints a line of the log above the bar.
func (d *display) Write(line []byte) (int, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.bars != nil {
		return d.bars.Write(line)
	}
	return d.out.Write(line)
}

// close removes the bar.
func (d *display) close() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.bar != nil {
		d.bar.Abort(true)
		d.bars.Wait()
		d.bars, d.bar = nil, nil
	}
}

func describeProgress(p job.Progress, elapsed time.Duration) string {
	amount := func(n float64) string { return counted(int64(n), "page") }
	if p.Stage == job.Scan {
		amount = func(n float64) string { return humanize.IBytes(uint64(n)) }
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
