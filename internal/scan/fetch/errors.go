package fetch

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"time"
)

var (
	// ErrBlocked means that a server refuses or fails every request. Going on
	// would only prolong that, so the run should stop.
	ErrBlocked = errors.New("try again later: the same command resumes the run")
	// ErrNoRanges means that a server answered a range with the whole file.
	ErrNoRanges = errors.New("the server does not serve byte ranges")
	// ErrPastEnd means that a file is shorter than a range needs.
	ErrPastEnd = errors.New("the range lies past the end of the file")

	errChanged = errors.New("the file changed on the server while it was being read")
	errStalled = errors.New("the server stopped sending")
)

// An Error reports a fetch that was given up.
type Error struct {
	URL      string
	Attempts int
	Err      error
}

func (e *Error) Error() string {
	if e.Attempts > 1 {
		return fmt.Sprintf("fetch %s: %v (%d attempts)", Redact(e.URL), e.Err, e.Attempts)
	}
	return fmt.Sprintf("fetch %s: %v", Redact(e.URL), e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

// Failed says whether err comes from a fetch, and so says nothing about the
// file's content: another run may have better luck.
func Failed(err error) bool {
	_, ok := errors.AsType[*Error](err)
	return ok
}

// A StatusError is a reply other than the file. A 404 matches fs.ErrNotExist.
type StatusError struct {
	Code int
	Body string // its start

	retryAfter time.Duration
}

func (e *StatusError) Error() string { return fmt.Sprintf("%d %s", e.Code, http.StatusText(e.Code)) }

// Is makes a missing remote file look like a missing local one.
func (e *StatusError) Is(target error) bool {
	return target == fs.ErrNotExist && (e.Code == http.StatusNotFound || e.Code == http.StatusGone)
}

func (e *StatusError) asksToSlowDown() bool {
	return e.Code == http.StatusServiceUnavailable || e.Code == http.StatusTooManyRequests
}

// finalError marks a cause that no retry can mend.
type finalError struct{ error }

func (e finalError) Unwrap() error { return e.error }

// isFinal says whether asking again would only bring the same answer.
func isFinal(err error) bool {
	if status, ok := errors.AsType[*StatusError](err); ok {
		passing := status.Code >= 500 || status.Code == http.StatusRequestTimeout || status.asksToSlowDown()
		return !passing || status.retryAfter > maxRetryAfter
	}
	_, final := errors.AsType[finalError](err)
	_, badCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	return final || badCertificate || errors.Is(err, http.ErrSchemeMismatch)
}

func isUnreachable(err error) bool {
	op, ok := errors.AsType[*net.OpError](err)
	return ok && op.Op == "dial"
}
