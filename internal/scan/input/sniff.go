package input

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/threadmill/threadmill/archive"
	"github.com/threadmill/threadmill/internal/disk/store"
)

// headSize is enough to tell the kind of nearly every file.
const headSize = 16 << 10

var (
	gzipMagic    = []byte{0x1f, 0x8b}
	parquetMagic = []byte("PAR1")
)

// sniffFile tells a file's kind, and returns the first headSize bytes.
func sniffFile(name string, file store.File) (kind Kind, head []byte, err error) {
	for _, size := range []int64{headSize, archive.SniffLen} {
		head = make([]byte, min(size, file.Size()))
		if n, err := file.ReadAt(head, 0); n < len(head) {
			return unknown, nil, fmt.Errorf("%s: %w", name, err)
		}
		if kind = sniff(name, head); kind != unknown {
			break
		}
	}
	return kind, head[:min(len(head), headSize)], nil
}

// sniff tells a file's kind from its first bytes. The name counts only for a
// path list, which has no mark of its own.
func sniff(name string, head []byte) Kind {
	if bytes.HasPrefix(head, parquetMagic) {
		return recordList
	}
	switch archive.Sniff(head) {
	case archive.WACZ:
		return Zip
	case archive.HTML, archive.MHTML:
		return Page
	case archive.WARC, archive.ARC, archive.WET, archive.WAT:
		return Archive
	}
	lines := firstLines(head)
	switch {
	case len(lines) > 0 && isCDX(lines[0]), slices.ContainsFunc(lines, isCSVHeader):
		return recordList
	case hasPathListName(name), len(lines) > 0 && !slices.ContainsFunc(lines, isNoPath):
		return pathList
	}
	return unknown
}

// firstLines gives the first few lines that are neither blank nor comments.
func firstLines(head []byte) []string {
	const most = 20
	var lines []string
	for _, line := range textLines(bytes.NewReader(head)) {
		if line.err != nil || len(lines) == most {
			break
		}
		lines = append(lines, line.text)
	}
	return lines
}

func isNoPath(line string) bool {
	return !hasArchiveName(unquote(line)) || strings.ContainsAny(line, "\t,{<")
}

// baseName gives the last part of a path or URL, in lower case.
func baseName(name string) string {
	if strings.HasPrefix(name, "http") {
		name, _, _ = strings.Cut(name, "?")
	}
	return strings.ToLower(path.Base(name))
}

func hasArchiveName(name string) bool {
	base := strings.TrimSuffix(baseName(name), ".open")
	for _, compression := range []string{".gz", ".zst", ".bz2", ".xz"} {
		base = strings.TrimSuffix(base, compression)
	}
	return slices.Contains([]string{".warc", ".arc", ".wacz", ".wet", ".wat"}, path.Ext(base))
}

func hasPathListName(name string) bool {
	return strings.HasSuffix(strings.TrimSuffix(baseName(name), ".gz"), ".paths")
}

// plainText undoes gzip, and reads text with a byte order mark as it says.
func plainText(r io.Reader) (io.Reader, error) {
	buffered := bufio.NewReader(r)
	magic, err := buffered.Peek(len(gzipMagic))
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if r = buffered; bytes.Equal(magic, gzipMagic) {
		if r, err = gzip.NewReader(buffered); err != nil {
			return nil, err
		}
	}
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop)), nil
}
