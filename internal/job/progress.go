package job

import (
	"sync"
	"sync/atomic"
	"time"
)

const progressInterval = 200 * time.Millisecond

// Progress says how far a stage has come.
type Progress struct {
	Stage Stage
	// Done and Total are bytes of input in the scan, and pages in the extraction.
	// Total is an estimate where remote files have unknown sizes, and 0 if unknown.
	Done, Total int64
	// Resumed is the part of Done that an earlier run did.
	Resumed int64
}

// A meter collects progress from all workers.
type meter struct {
	done, total, errors atomic.Int64

	mu      sync.Mutex
	stage   Stage
	resumed int64
	report  func(Progress)
}

// watch reports progress at intervals, until stop is called.
func (m *meter) watch(report func(Progress)) (stop func()) {
	if m.report = report; report == nil {
		return func() {}
	}
	quit := make(chan struct{})
	var watcher sync.WaitGroup
	watcher.Go(func() {
		ticker := time.NewTicker(progressInterval)
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				m.mu.Lock()
				m.tell()
				m.mu.Unlock()
			case <-quit:
				return
			}
		}
	})
	return func() { close(quit); watcher.Wait() }
}

// begin reports the end of the last stage and the start of the next.
func (m *meter) begin(stage Stage, resumed, total int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.tell()
	m.stage, m.resumed = stage, resumed
	m.done.Store(resumed)
	m.total.Store(total)
	m.tell()
}

func (m *meter) tell() {
	if m.report != nil && m.stage != AllStages {
		p := Progress{Stage: m.stage, Done: m.done.Load(), Total: m.total.Load(), Resumed: m.resumed}
		if p.Total > 0 {
			p.Total = max(p.Total, p.Done)
		}
		m.report(p)
	}
}
