package fetch

import (
	"context"
	"fmt"
	"sync"
	"time"
)

// maxFailedFiles is how many files in a row may use up their attempts before
// the server counts as down. Otherwise a crawl's 100,000 files would each wait
// their hour to fail.
const maxFailedFiles = 16

// A server is what all requests to one host share.
type server struct {
	name     string
	interval time.Duration // between two requests

	mu          sync.Mutex
	notBefore   time.Time
	blockEnds   time.Time       // of the pause for a 403; zero once a later request succeeds
	failedFiles map[string]bool // since the last success
	gaveUp      error
}

// turn waits until the server may be asked.
func (s *server) turn(ctx context.Context) error {
	for {
		s.mu.Lock()
		wait, gaveUp := time.Until(s.notBefore), s.gaveUp
		if wait <= 0 {
			s.notBefore = time.Now().Add(s.interval)
		}
		s.mu.Unlock()
		if gaveUp != nil || wait <= 0 {
			return gaveUp
		}
		if err := sleep(ctx, wait); err != nil {
			return err
		}
	}
}

// charge puts off the next turn for a request that took none. A redirect is
// followed at once, since a wait in the middle of a request would pass for a stall.
func (s *server) charge() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.holdUntil(time.Now())
	s.notBefore = s.notBefore.Add(s.interval)
}

// pause holds back every request for d.
func (s *server) pause(d time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.holdUntil(time.Now().Add(d))
}

func (s *server) holdUntil(t time.Time) {
	if t.After(s.notBefore) {
		s.notBefore = t
	}
}

// refused notes a 403 to a request made at the given time, and says whether
// that starts a pause. Requests that were already in flight then say nothing
// new. The block lasts if a request made after the pause is refused, or if the
// same one is refused again, which would otherwise pause the others for ever.
func (s *server) refused(asked time.Time, pause time.Duration, again bool) (paused bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.blockEnds.IsZero() && !again:
		s.blockEnds = time.Now().Add(pause)
		s.holdUntil(s.blockEnds)
		return true
	case again || !asked.Before(s.blockEnds):
		s.gaveUp = fmt.Errorf("%s has blocked this address (403 Forbidden, also after a pause of %v); %w", s.name, pause, ErrBlocked)
	}
	return false
}

// served notes the success of a request made at the given time.
func (s *server) served(asked time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !asked.Before(s.blockEnds) {
		s.blockEnds = time.Time{}
	}
	clear(s.failedFiles)
}

// giveUp makes err the answer to every later request, and returns it.
func (s *server) giveUp(err error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.gaveUp = err
	return err
}

// failed notes that a file has used up its attempts.
func (s *server) failed(url string, cause error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.failedFiles == nil {
		s.failedFiles = map[string]bool{}
	}
	s.failedFiles[url] = true
	if len(s.failedFiles) >= maxFailedFiles && s.gaveUp == nil {
		s.gaveUp = fmt.Errorf("%s failed on %d files in a row (%w); %w", s.name, maxFailedFiles, cause, ErrBlocked)
	}
}
