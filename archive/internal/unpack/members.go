package unpack

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/threadmill/threadmill/archive/internal/inflate"
)

const (
	// maxVerified is the largest member that is checked whole before any of it is
	// shown; it holds the largest record that is read. A longer one is shown in
	// pieces, and its checksum can only condemn it afterwards.
	maxVerified = 17 << 20
	pieceSize   = 512 << 10
	// maxGuess bounds the work spent on bytes that merely look like a member's start.
	maxGuess = 256 << 10
	// minRoom is the least room given to a codec: more than it writes in one step.
	minRoom = 4 << 10
)

var (
	errNoMember    = errors.New("no member starts here")
	errUnsupported = errors.New("cannot be read")
)

// A codec decompresses one member at a time.
type codec interface {
	// begin reads the header of the member at the start of in.
	begin(in *input) error
	// decode appends to out[:n], the member's latest output, until out is about
	// full or the member has ended and its checksum holds.
	decode(in *input, out []byte, n int) (end int, ended bool, err error)
}

// members is the Stream of a compressed file.
type members struct {
	in           *input
	compression  Compression
	codec        codec
	startsRecord func([]byte) bool

	// out[read:shown] is Bytes; out[shown:end] waits until that is all read.
	out              []byte
	read, shown, end int

	start   int   // of the latest member in out; negative once that is dropped
	offset  int64 // of the latest member in the file
	earlier int64 // offset for the unread bytes before start
	open    bool  // the latest member has more to decode
	lost    bool  // no good member has come since the last damage
	damage  *Damage
}

func (m *members) Bytes() []byte { return m.out[m.read:m.shown] }
func (m *members) Discard(n int) { m.read += n }
func (m *members) Sealed() bool  { return !m.open || m.shown < m.end }

func (m *members) Offset() int64 {
	if m.read < m.start {
		return m.earlier
	}
	return m.offset
}

func (m *members) Stored(n int) []byte {
	if m.open || m.lost || m.in.held < 0 || m.read != m.start || m.read+n != m.end {
		return nil
	}
	return m.in.buf[m.in.held:m.in.pos]
}

func (m *members) More() error {
	for {
		if waiting := m.shown < m.end; waiting || m.damage != nil {
			switch {
			case m.read < m.shown:
				return io.EOF
			case waiting:
				m.shown = m.end
				return nil
			}
			damage := m.damage
			m.damage = nil
			return damage
		}
		continues := m.open
		if err := m.advance(); err != nil {
			return err
		}
		if m.shown < m.end && (continues || m.read == m.shown || !m.startsRecord(m.out[m.shown:m.end])) {
			m.shown = m.end
			return nil
		}
	}
}

// advance decodes the next member, or the next piece of a long one.
func (m *members) advance() error {
	m.compact()
	var fault error
	if m.open {
		fault = m.decode(m.end + pieceSize)
	} else {
		if m.lost {
			m.seekMagic()
		}
		m.in.held = -1
		if len(m.in.need(1)) == 0 {
			return m.in.err
		}
		fault = m.begin()
	}
	if fault == nil {
		m.lost = false
		return nil
	}
	if err := m.in.failure(); err != nil {
		m.end = m.shown
		return err
	}
	m.abandon(fault)
	return nil
}

func (m *members) begin() error {
	m.earlier, m.offset = m.Offset(), m.in.Offset()
	m.start, m.in.held = m.end, m.in.pos
	if err := m.codec.begin(m.in); err != nil {
		return err
	}
	m.open = true
	if m.lost {
		if err := m.decode(m.start + maxGuess); err != nil {
			return err
		}
		if m.open && !m.startsRecord(m.out[m.start:m.end]) {
			return errNoMember
		}
	}
	return m.decode(m.start + maxVerified)
}

// decode runs the codec until the member ends or the output nears limit.
func (m *members) decode(limit int) error {
	for m.open && m.end+minRoom <= limit {
		if len(m.out)-m.end < minRoom {
			m.grow()
		}
		from := max(m.start, 0)
		n, ended, err := m.codec.decode(m.in, m.out[from:min(limit, len(m.out))], m.end-from)
		m.end, m.open = from+n, !ended
		if err != nil {
			return err
		}
	}
	return nil
}

// grow starts from the size of the input, which is small where one record is read.
func (m *members) grow() {
	const usualRatio = 8
	grown := make([]byte, max(2*len(m.out), 2*minRoom+min(usualRatio*len(m.in.Bytes()), pieceSize)))
	copy(grown, m.out[:m.end])
	m.out = grown
}

// compact drops read bytes, once they outweigh those that must be moved.
func (m *members) compact() {
	drop := m.read
	if m.open {
		drop = min(drop, m.end-inflate.WindowSize)
	}
	if drop <= 0 || drop < m.end-drop {
		return
	}
	copy(m.out, m.out[drop:m.end])
	m.read, m.shown, m.end, m.start = m.read-drop, m.shown-drop, m.end-drop, max(m.start-drop, -1)
}

// abandon gives up the latest member. Its last record is dropped, being the
// one that the fault cut; the search for the next member starts just inside it,
// since a cut member swallows those that follow.
func (m *members) abandon(fault error) {
	fresh := m.out[m.shown:m.end]
	kept := m.lastRecordStart(fresh)
	if !m.lost || m.startsRecord(fresh) {
		m.damage = &Damage{Offset: m.offset, Head: fresh[kept:], Err: m.describe(fault, kept > 0 || m.start < m.shown)}
	} else {
		kept = 0
	}
	m.end, m.open, m.lost = m.shown+kept, false, true
	if m.in.held >= 0 {
		m.in.pos = m.in.held + 1
	}
}

func (m *members) describe(fault error, partlyShown bool) error {
	if errors.Is(fault, errNoMember) {
		return fmt.Errorf("junk where a %s member should start", m.compression)
	}
	// What a decoder makes of a cut member depends on the bytes that follow it, so
	// its own words would differ with the way in which the file is split.
	message := fmt.Sprintf("%s member is damaged or cut short", m.compression)
	if errors.Is(fault, errUnsupported) {
		message = fmt.Sprintf("%s member %v", m.compression, fault)
	}
	if partlyShown {
		message += "; the records read from it could not be verified"
	}
	return errors.New(message)
}

func (m *members) lastRecordStart(data []byte) int {
	for end := len(data); end > 0; {
		end = bytes.LastIndexByte(data[:end], '\n')
		if m.startsRecord(data[end+1:]) {
			return end + 1
		}
	}
	return 0
}

// seekMagic skips to what may be the start of a member, or to the end.
func (m *members) seekMagic() {
	magic := m.compression.Magic()
	m.in.held = -1
	for {
		data := m.in.Bytes()
		if at := bytes.Index(data, magic); at >= 0 {
			m.in.Discard(at)
			return
		}
		m.in.Discard(max(len(data)-len(magic), 0))
		if m.in.More() != nil {
			m.in.Discard(len(m.in.Bytes()))
			return
		}
	}
}
