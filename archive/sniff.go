package archive

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/threadmill/threadmill/archive/internal/message"
	"github.com/threadmill/threadmill/archive/internal/record"
	"github.com/threadmill/threadmill/archive/internal/unpack"
)

// A Kind is what a file holds, under any compression.
type Kind string

// The kinds of file that Sniff tells apart.
const (
	Unknown Kind = "unknown"
	Empty   Kind = "empty"
	WARC    Kind = "WARC"
	ARC     Kind = "ARC"
	WACZ    Kind = "WACZ"
	WET     Kind = "WET" // Common Crawl's extracted text
	WAT     Kind = "WAT" // Common Crawl's metadata
	HTML    Kind = "HTML"
	MHTML   Kind = "MHTML"
)

// SniffLen is how much of a file's start Sniff should be given. Most files show
// their kind far sooner, but bzip2 gives nothing before a whole block is read.
const SniffLen = 1 << 20

// previewSize is how much of a file is decompressed to tell its kind.
const previewSize = 32 << 10

// Sniff tells a file's kind from its first bytes. An archive whose start is
// damaged is known by a later record.
func Sniff(head []byte) Kind { return sniff(head).kind }

// A layout is what a file's head says about the file.
type layout struct {
	kind        Kind
	compression unpack.Compression
	ownName     string // from its warcinfo record
}

func sniff(head []byte) layout {
	compression := unpack.Detect(head)
	text, clean := unpack.Preview(compression, head, previewSize)
	trimmed := bytes.TrimLeft(text, "\r\n")
	switch {
	case isWACZ(head):
		return layout{kind: WACZ, compression: unpack.Gzip} // the guess for a cut one, which has no directory
	case len(trimmed) == 0 && clean && len(text) < previewSize:
		return layout{kind: Empty, compression: compression}
	case record.Starts(trimmed):
		return sniffRecords(trimmed, compression)
	case isMHTML(trimmed):
		return layout{kind: MHTML, compression: compression}
	case message.LooksLikeHTML(text) && !startsInHeader(text):
		return layout{kind: HTML, compression: compression}
	case hasWholeRecord(text):
		return layout{kind: WARC, compression: compression}
	}
	return sniffPastDamage(head, text)
}

// startsInHeader spots a WARC file that has lost its first line.
func startsInHeader(text []byte) bool {
	beforeTags, _, _ := bytes.Cut(text, []byte("<"))
	return bytes.Contains(beforeTags, []byte("\nWARC-"))
}

// hasWholeRecord is not misled by a compressed member that stores its record as it is.
func hasWholeRecord(text []byte) bool {
	_, rest, _ := bytes.Cut(text, []byte(record.Separator+"WARC/"))
	return bytes.Contains(rest, []byte("\nWARC-"))
}

func isWACZ(head []byte) bool {
	if !isZip(head) {
		return false
	}
	for _, name := range []string{"datapackage.json", "pages/pages.jsonl", "indexes/", ".warc", ".wacz"} {
		if bytes.Contains(head, []byte(name)) {
			return true
		}
	}
	return false
}

func isZip(head []byte) bool { return bytes.HasPrefix(head, []byte("PK\x03\x04")) }

// sniffRecords goes by the first record after the warcinfo, since WET and WAT
// files are WARC files too.
func sniffRecords(text []byte, compression unpack.Compression) layout {
	found := layout{kind: WARC, compression: compression}
	var h record.Header
	err := h.Parse(text)
	for ; err == nil && message.Is(h.Type, "warcinfo"); err = h.Parse(text) {
		found.ownName = message.Unfold(h.Filename)
		text = bytes.TrimLeft(text[min(int64(h.Size)+h.Length, int64(len(text))):], "\r\n")
	}
	switch {
	case h.ARC:
		found.kind = ARC
	case err != nil:
	case message.Is(h.Type, "conversion") && message.MediaOf(h.ContentType) == message.Text:
		found.kind = WET
	case message.Is(h.Type, "metadata") && (bytes.HasPrefix(text[h.Size:], []byte(`{"Container"`)) || bytes.HasPrefix(text[h.Size:], []byte(`{"Envelope"`))):
		found.kind = WAT
	}
	return found
}

// sniffPastDamage looks for a record anywhere in head, which starts with text.
func sniffPastDamage(head, text []byte) layout {
	// Each try decodes a block; a real archive shows a record within a few.
	const maxTries = 32
	for _, compression := range []unpack.Compression{unpack.Gzip, unpack.Zstd} {
		rest := head
		for range maxTries {
			at := bytes.Index(rest, compression.Magic())
			if at < 0 {
				break
			}
			if member, _ := unpack.Preview(compression, rest[at:], previewSize); record.Starts(member) {
				return sniffRecords(member, compression)
			}
			rest = rest[at+1:]
		}
	}
	if compression := unpack.Detect(head); record.FindWARC(text) >= 0 || compression == unpack.Plain && record.FindWARC(head) >= 0 {
		return layout{kind: WARC, compression: compression}
	}
	return layout{kind: Unknown}
}

// refusal says why a file cannot be read, or is nil if it can.
func (l layout) refusal(name string) error {
	switch l.kind {
	case WET:
		return fmt.Errorf("%s: this WET file holds only extracted text, no HTML; use %s", name, l.original(name))
	case WAT:
		return fmt.Errorf("%s: this WAT file holds only metadata, no HTML; use %s", name, l.original(name))
	case Unknown:
		return fmt.Errorf("%s: not a WARC, ARC, WACZ or HTML file (plain, gzip, zstd or bzip2)", name)
	}
	return nil
}

// original names the WARC file from which a WET or WAT file was made.
func (l layout) original(name string) string {
	short := strings.ToLower(string(l.kind))
	rename := strings.NewReplacer("/"+short+"/", "/warc/", ".warc."+short, ".warc")
	for _, derived := range []string{name, l.ownName} {
		if strings.Contains(derived, ".warc."+short) {
			return "the WARC file " + rename.Replace(derived)
		}
	}
	return "the WARC file from which it was made"
}
