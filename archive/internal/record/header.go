package record

import (
	"bytes"
	"errors"
	"time"

	"github.com/threadmill/threadmill/archive/internal/message"
)

// A Header holds the fields that are used, as slices of the record's bytes.
type Header struct {
	Type        []byte // of an ARC record, "response"
	URL         []byte
	Date        []byte
	ContentType []byte
	PayloadType []byte // as the crawler identified it
	Filename    []byte
	Truncated   bool
	ARC         bool
	Size        int   // of the header itself
	Length      int64 // of the block after it
}

// maxStartLine is the longest first line of a record, which in ARC holds the URL.
const maxStartLine = 16 << 10

var (
	errJunk     = errors.New("junk where a record should start")
	errNoLength = errors.New("record has no valid length")
)

// Starts reports whether data begins with the first line of a record.
func Starts(data []byte) bool {
	return startsWARC(data) || new(Header).parseARC(data)
}

// startsWARC matches a line such as "WARC/1.1" or "warc/0.17".
func startsWARC(data []byte) bool {
	if !message.HasPrefix(data, "warc/") {
		return false
	}
	line, _, whole := bytes.Cut(data[len("warc/"):min(len(data), 16)], []byte("\n"))
	major, minor, _ := bytes.Cut(bytes.TrimSpace(line), []byte("."))
	return whole && message.Number(major) >= 0 && message.Number(minor) >= 0
}

// Parse reads the header at the start of data. On an error, h holds the fields
// that came before the fault; message.ErrUnfinished asks for more data.
func (h *Header) Parse(data []byte) error {
	*h = Header{Length: -1}
	switch {
	case startsWARC(data):
		if err := h.parseWARC(data); err != nil {
			return err
		}
	case h.parseARC(data):
	case len(data) < maxStartLine && bytes.IndexByte(data, '\n') < 0:
		return message.ErrUnfinished
	default:
		return errJunk
	}
	if h.Length < 0 {
		return errNoLength
	}
	return nil
}

func (h *Header) parseWARC(data []byte) (err error) {
	// A second type shows that the header broke off and ran into the next record's.
	merged := false
	h.Size, err = message.Fields(data, func(name, value []byte) {
		switch {
		case merged:
		case message.Is(name, "warc-type"):
			merged = h.Type != nil
			h.Type = value
		case message.Is(name, "content-length"):
			h.Length = message.Number(value)
		case message.Is(name, "warc-target-uri"):
			h.URL = value
			if len(value) > 1 && value[0] == '<' && value[len(value)-1] == '>' {
				h.URL = value[1 : len(value)-1]
			}
		case message.Is(name, "warc-date"):
			h.Date = value
		case message.Is(name, "content-type"):
			h.ContentType = value
		case message.Is(name, "warc-identified-payload-type"):
			h.PayloadType = value
		case message.Is(name, "warc-filename"):
			h.Filename = value
		case message.Is(name, "warc-truncated"), message.Is(name, "warc-segment-number"):
			h.Truncated = true
		}
	})
	if merged || err == nil && (h.Type == nil || brokeBeforeType(data[:h.Size])) {
		return errBrokenHeader
	}
	return err
}

// brokeBeforeType spots a header that ran into the next before giving its own type.
func brokeBeforeType(header []byte) bool {
	if _, fields, _ := bytes.Cut(header, []byte("\n")); message.HasPrefix(fields, "warc-type:") {
		return false
	}
	at := FindWARC(header[1:])
	return at >= 0 && header[at] != '/' // a URL may end as a version line does
}

var errBrokenHeader = errors.New("record's header is damaged or cut short")

// parseARC reads "URL address date type length", where version 2 has five more
// fields before the length, and careless writers leave spaces in the URL.
func (h *Header) parseARC(data []byte) bool {
	const longestScheme = len("filedesc:")
	colon := bytes.IndexByte(data[:min(len(data), longestScheme)], ':')
	if colon < 1 || bytes.ContainsFunc(data[:colon], func(r rune) bool { return r|0x20 < 'a' || r|0x20 > 'z' }) {
		return false
	}
	line, _, whole := bytes.Cut(data[:min(len(data), maxStartLine)], []byte("\n"))
	if !whole || colon+1 >= len(line) || line[colon+1] == ' ' { // a header field has a space there
		return false
	}
	fields := bytes.Split(bytes.TrimSpace(line), []byte(" "))
	for i := 2; i < len(fields)-1; i++ {
		if isARCDate(fields[i]) && isAddress(fields[i-1]) {
			*h = Header{Type: []byte("response"), URL: bytes.Join(fields[:i-1], []byte(" ")), Date: fields[i], ContentType: fields[i+1],
				ARC: true, Size: len(line) + 1, Length: message.Number(fields[len(fields)-1])}
			return true
		}
	}
	return false
}

func isARCDate(field []byte) bool { return len(field) >= 12 && message.Number(field) >= 0 }

func isAddress(field []byte) bool {
	return len(field) > 0 && len(bytes.Trim(field, "0123456789abcdefABCDEF.:-")) == 0
}

// dateLayouts are WARC's, the coarser ones that 1.1 allows, and ARC's.
var dateLayouts = []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", time.DateOnly, "20060102150405", "200601021504"}

// Time is the moment of capture in UTC, or zero if the date is not valid.
func (h *Header) Time() time.Time {
	for _, layout := range dateLayouts {
		if t, err := time.Parse(layout, string(h.Date)); err == nil {
			return t.UTC()
		}
	}
	return time.Time{}
}
