package archive_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/threadmill/threadmill/archive"
)

const fewPages, smallPage = 3, 100

type format struct {
	name, file string
	kind       archive.Kind
	alone      bool // whether each record can be read by its offset
}

func testdata(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// formats returns the same few pages in every form that can be read.
func formats(t testing.TB) []format {
	records := pageRecords(fewPages, smallPage)
	whole := join(records)
	arc := []string{arcRecord("filedesc://f.arc", "1 0 Test\nURL IP-address Archive-date Content-type Archive-length\n")}
	var mixed, resources, slices50 []string
	for i, record := range records {
		arc = append(arc, arcRecord(pageURL(i), htmlHeader+pageBody(i, smallPage)))
		resources = append(resources, warcRecord("resource", pageURL(i), pageBody(i, smallPage), "Content-Type: text/html"))
		mixed = append(mixed, warcRecord("request", pageURL(i), "GET / HTTP/1.1\r\n\r\n"), record, warcRecord("revisit", pageURL(i), htmlHeader),
			warcRecord("response", "dns:example.org", "192.0.2.1"), warcRecord("metadata", pageURL(i), "via: x\r\n"))
	}
	for piece := range slices.Chunk([]byte(whole), 50) {
		slices50 = append(slices50, string(piece))
	}
	edit := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(whole) }
	return []format{
		{"plain", whole, archive.WARC, true},
		{"version 0.17", edit("WARC/1.0", "WARC/0.17"), archive.WARC, true},
		{"odd case", edit("WARC/1.0", "warc/1.1", "WARC-Type: response", "warc-TYPE:Response", "Content-Length", "content-length"), archive.WARC, true},
		{"folded", edit("WARC-Target-URI: ", "WARC-Target-URI:\r\n\t", "WARC-Date", "X-Note: a\r\n Content-Length: 1\r\nWARC-Date"), archive.WARC, true},
		{"angle brackets", edit("URI: ", "URI: <", "\r\nWARC-Date", ">\r\nWARC-Date"), archive.WARC, true},
		{"short separators", edit("</html>\r\n\r\n", "</html>\n"), archive.WARC, true},
		{"resources", join(resources), archive.WARC, true},
		{"other types between", join(each(gzipped, mixed)), archive.WARC, true},
		{"gzip", join(each(gzipped, records)), archive.WARC, true},
		{"gzip with header fields", join(each(gzippedWithFields, records)), archive.WARC, true},
		{"gzip with empty members", gzipped("") + strings.Join(each(gzipped, records), gzipped("")), archive.WARC, true},
		{"gzip as a whole", gzipped(whole), archive.WARC, false},
		{"gzip across records", join(each(gzipped, slices50)), archive.WARC, false},
		{"zstd", join(each(zstded, records)), archive.WARC, true},
		{"zstd as a whole", zstded(whole), archive.WARC, false},
		{"zstd with a dictionary", withDictionary(t, plain, records), archive.WARC, true},
		{"zstd with a compressed dictionary", withDictionary(t, zstded, records), archive.WARC, true},
		{"bzip2", testdata(t, "records.warc.bz2"), archive.WARC, true},
		{"bzip2 as a whole", testdata(t, "whole.warc.bz2"), archive.WARC, false},
		{"ARC", join(arc), archive.ARC, true},
		{"ARC version 2", strings.ReplaceAll(join(arc), "06 text/html ", "06 text/html 200 - - 0 f.arc "), archive.ARC, true},
		{"ARC in gzip", join(each(gzipped, arc)), archive.ARC, true},
		{"WACZ", zipped(zip.Store, "datapackage.json", "{}", "archive/a.warc.gz", gzipped(records[0]), "archive/b.warc", join(records[1:])), archive.WACZ, true},
		{"WACZ, deflated", zipped(zip.Deflate, "archive/a.warc", whole), archive.WACZ, false},
	}
}

func gzippedWithFields(data string) string {
	return through(func(w io.Writer) *gzip.Writer {
		z := gzip.NewWriter(w)
		z.Name, z.Comment, z.Extra = "name", "comment", []byte("sl\x02\x00ab")
		return z
	}, data)
}

func withDictionary(t testing.TB, pack func(string) string, records []string) string {
	var samples [][]byte
	for _, record := range pageRecords(50, 1000) {
		samples = append(samples, []byte(record))
	}
	dictionary, err := zstd.BuildDict(zstd.BuildDictOptions{ID: 40000, Contents: samples, History: []byte(records[0]), Offsets: [3]int{1, 4, 8}})
	if err != nil {
		t.Fatal(err)
	}
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderDict(dictionary), zstd.WithEncoderConcurrency(1))
	if err != nil {
		t.Fatal(err)
	}
	content := pack(string(dictionary))
	file := append(binary.LittleEndian.AppendUint32([]byte("\x5d\x2a\x4d\x18"), uint32(len(content))), content...)
	for _, record := range records {
		file = encoder.EncodeAll([]byte(record), file)
	}
	return string(file)
}

func TestFormats(t *testing.T) {
	for _, c := range formats(t) {
		t.Run(c.name, func(t *testing.T) {
			if got := archive.Sniff([]byte(c.file)); got != c.kind {
				t.Errorf("kind %v, want %v", got, c.kind)
			}
			got := read(c.file)
			got.wantPages(t, fewPages, smallPage)
			if len(got.damage) > 0 {
				t.Fatal(got.damage[0])
			}
			if ranges := readInRanges(t, c.file, 97); !slices.Equal(ranges.log, got.log) {
				t.Errorf("in ranges: %q, whole: %q", ranges.log, got.log)
			}
			checkRereading(t, c)
		})
	}
}

func checkRereading(t *testing.T, c format) {
	f := open(t, c.file)
	var decoder archive.Decoder
	for r := range archive.Responses("f", iotest.OneByteReader(strings.NewReader(c.file))) {
		same := func(way string, again *archive.Response, err error) {
			if err != nil || again.URL != r.URL || !bytes.Equal(again.Body, r.Body) || again.Resource != r.Resource ||
				again.Offset != r.Offset || !again.CapturedAt.Equal(time.Date(2020, 2, 3, 4, 5, 6, 0, time.UTC)) {
				t.Errorf("%s by %s: %+v, %v", r.URL, way, again, err)
			}
		}
		again, err := decoder.Decode("f", r.Offset, r.Member())
		same("its member", again, err)
		if (r.Length > 0) != c.alone {
			t.Errorf("%s has length %d", r.URL, r.Length)
		} else if c.alone {
			again, err = f.At(r.Offset, r.Length)
			same("its offset", again, err)
		}
	}
}

func TestMemberIsTheOriginal(t *testing.T) {
	members := each(gzippedWithFields, pageRecords(40, 30_000))
	var got []string
	for r := range archive.Responses("f", strings.NewReader(join(members))) {
		got = append(got, string(r.Member()))
	}
	if !slices.Equal(got, members) {
		t.Error("the members are not those of the file")
	}
}

func TestFileCompressedAsAWholeBeyondWhatIsBuffered(t *testing.T) {
	const count, size = 70, 300_000
	whole := join(pageRecords(count, size))
	for _, pack := range []func(string) string{gzipped, zstded} {
		file := pack(whole)
		read(file).wantPages(t, count, size)
		if open(t, file).Splittable() {
			t.Error("the file claims to be splittable")
		}
	}
}

func TestFilesWithNoPages(t *testing.T) {
	info := warcRecord("warcinfo", "", "software: x\r\n", "WARC-Filename: own.warc.wet.gz")
	wet := gzipped(info) + gzipped(warcRecord("conversion", pageURL(0), "Words", "Content-Type: text/plain"))
	wat := warcRecord("metadata", pageURL(0), `{"Container":{}}`, "Content-Type: application/json")
	for _, c := range []struct {
		name, file string
		kind       archive.Kind
		message    string
	}{
		{"f", "", archive.Empty, ""},
		{"f", gzipped(""), archive.Empty, ""},
		{"f", info, archive.WARC, ""},
		{"f", wet, archive.WET, "f: this WET file holds only extracted text, no HTML; use the WARC file own.warc.gz"},
		{"1/wat/a.warc.wat.gz", wat, archive.WAT, "use the WARC file 1/warc/a.warc.gz"},
		{"f", gzipped("crawl/a.warc.gz\n"), archive.Unknown, "f: not a WARC"},
		{"f", `{"html": "<html><body>"}`, archive.Unknown, "f: not a WARC"},
		{"f", `<?xml version="1.0"?><urlset></urlset>`, archive.Unknown, "f: not a WARC"},
		{"f", zipped(zip.Deflate, "letter.txt", "Dear all"), archive.Unknown, "f: not a WARC"},
		{"f", zipped(zip.Store, "datapackage.json", "{}"), archive.WACZ, "holds no WARC"},
	} {
		got := new(result).add(archive.Responses(c.name, strings.NewReader(c.file)))
		kind := archive.Sniff([]byte(c.file))
		if kind != c.kind || !strings.Contains(join(got.log), c.message) || (c.message == "") != (len(got.log) == 0) || len(got.damage) > 0 {
			t.Errorf("%q: %v, %q; want %v, %q", c.file, kind, got.log, c.kind, c.message)
		}
	}
}

func TestSavedPages(t *testing.T) {
	const canonical = `<link href="http://example.org/c?a=1&amp;b=2" rel=canonical>`
	for page, want := range map[string]string{
		"\uFEFF<!DOCTYPE html><p>x":                                            "file:///my%20pages/a.html",
		"<ADDRESS>a fragment":                                                  "file:///my%20pages/a.html",
		"Warning: bad call\n<HTML>" + canonical:                                "http://example.org/c?a=1&b=2",
		`<html><meta property="og:url" content="http://example.org/og">`:       "http://example.org/og",
		"<!-- saved from url=(0020)http://example.org/s --><html>" + canonical: "http://example.org/s",
	} {
		for name, pack := range packers {
			count := 0
			for r, err := range archive.Responses("/my pages/a.html", strings.NewReader(pack(page))) {
				if err != nil {
					t.Fatal(err)
				}
				again := read(string(r.Member())).responses[0]
				if count++; r.URL != want || string(r.Body) != page || !r.HTML || again.URL != want || string(again.Body) != page || !again.CapturedAt.IsZero() {
					t.Errorf("%s %q: %+v, then %+v", name, page, r, again)
				}
			}
			if count != 1 {
				t.Errorf("%s %q: %d responses", name, page, count)
			}
		}
	}
}
