package message

import (
	"bytes"
	"errors"
	"net/http"
)

// ErrNoStatus says that the data does not start as an HTTP response does.
var ErrNoStatus = errors.New("no HTTP status line")

// A Response points into the bytes from which it was parsed.
type Response struct {
	Status      int
	Location    []byte
	ContentType []byte
	Length      int64 // as declared, or -1
	// Codings lists the content and then the transfer codings that the header
	// claims, with commas between.
	Codings []byte
	Body    []byte // as stored

	RobotsTag, TDMReservation []byte
}

// Parse reads a response, passing over interim ones such as "100 Continue".
func Parse(data []byte) (Response, error) {
	for {
		r, err := parseOne(bytes.TrimLeft(data, "\r\n"))
		if err != nil || r.Status >= http.StatusOK || !HasPrefix(r.Body, "http/") {
			return r, err
		}
		data = r.Body
	}
}

func parseOne(data []byte) (Response, error) {
	r := Response{Status: status(data), Length: -1}
	if r.Status < http.StatusContinue {
		return Response{}, ErrNoStatus
	}
	var content, transfer []byte
	size, err := Fields(data, func(name, value []byte) {
		switch {
		case Is(name, "content-type"):
			r.ContentType = value
		case Is(name, "content-length"):
			r.Length = Number(value)
		case Is(name, "location") && r.Location == nil:
			r.Location = value
		case Is(name, "content-encoding"):
			content = joinLists(content, value)
		case Is(name, "transfer-encoding"):
			transfer = joinLists(transfer, value)
		case Is(name, "x-robots-tag"):
			r.RobotsTag = joinLists(r.RobotsTag, value)
		case Is(name, "tdm-reservation"):
			r.TDMReservation = joinLists(r.TDMReservation, value)
		}
	})
	if errors.Is(err, ErrUnfinished) { // some crawlers omit the blank line where there is no body
		size, err = len(data), nil
	}
	r.Codings, r.Body = joinLists(content, transfer), data[size:]
	return r, err
}

// status returns the code in a line such as "HTTP/1.1 200 OK", or -1.
func status(data []byte) int {
	const longestStart = len("HTTP/1.1   200 ")
	if !HasPrefix(data, "http/") {
		return -1
	}
	_, code, _ := bytes.Cut(data[:min(len(data), longestStart)], []byte(" "))
	if code = bytes.TrimLeft(code, " "); len(code) < 3 {
		return -1
	}
	return int(Number(code[:3]))
}

func joinLists(first, second []byte) []byte {
	switch {
	case len(first) == 0:
		return second
	case len(second) == 0:
		return first
	}
	return bytes.Join([][]byte{first, second}, []byte(","))
}
