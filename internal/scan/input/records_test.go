package input

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/threadmill/threadmill/internal/scan/fetch"
	"github.com/threadmill/threadmill/internal/scan/fetch/fetchtest"
)

const (
	header  = "url,warc_filename,warc_record_offset,warc_record_length\n"
	csvList = header + `"http://a.test/?t=1,2",f,0,3` + "\nhttp://a.test/2,f,7,3\n"
	cdxJSON = `{"url": "http://a.test/?t=1,2", "filename": "f", "offset": "0", "length": "3"}
{"url": "http://a.test/x.png", "mime": "text/html", "mime-detected": "image/png", "filename": "f", "offset": "3", "length": "3"}
{"url": "http://a.test/2", "filename": "f", "offset": 7, "length": 3, "mime": null}`
	cdxClassic = `test,a)/?t=1,2 20240101000000 http://a.test/?t=1,2 text/html 200 ABC - - 3 0 f
test,a)/2 20240101000000 http://a.test/2 text/html 200 ABC - - 3 7 f
`
)

func parquetList[N int32 | int64 | float64](t testing.TB, options ...parquet.WriterOption) string {
	type entry struct {
		Length N        `parquet:"warc_record_length"`
		Tags   []string `parquet:"tags,list"`
		URL    string   `parquet:"url,optional"`
		File   string   `parquet:"warc_filename,dict"`
		Offset N        `parquet:"warc_record_offset"`
	}
	var b bytes.Buffer
	must(t, parquet.Write(&b, []entry{{3, []string{"x", "y"}, "http://a.test/?t=1,2", "f", 0}, {3, nil, "http://a.test/2", "f", 7}}, options...))
	return b.String()
}

func listForms(t testing.TB) map[string]string {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(csvList)
	must(t, err)
	return map[string]string{
		"CSV":                 csvList,
		"gzipped CSV":         gzipped(csvList),
		"CSV in UTF-16":       utf16,
		"CSV with lone CRs":   strings.ReplaceAll(csvList, "\n", "\r"),
		"two CSVs joined":     csvList + csvList,
		"a spreadsheet's CSV": "\ufeffMy query;;;\r\n\r\nWARC Filename; URL;warc_record_length;WARC_RECORD_OFFSET\r\nf;http://a.test/2;3;7\r\n;;;\r\nf;http://a.test/?t=1,2; 3 ;0\r\n",
		"a data frame's TSV":  "\turl\tfilename\toffset\tlength\n0\thttp://a.test/?t=1,2\tf\t0.0\t3.0\n1\thttp://a.test/2\tf\t7.0\t3.0\n",
		"CDX as JSON":         cdxJSON,
		"CDXJ":                "!meta 0 {}\ntest,a)/{ 2024 " + strings.ReplaceAll(cdxJSON, "\n", "\ntest,a)/ 2024 "),
		"CDX":                 cdxClassic,
		"CDX with a legend":   " CDX a V S g\nhttp://a.test/?t=1,2 0 3 f\nhttp://a.test/2 7 3 f\n",
		"Parquet, 32 bits":    parquetList[int32](t, parquet.Compression(&parquet.Gzip)),
		"Parquet, 64 bits":    parquetList[int64](t, parquet.Compression(&parquet.Zstd)),
		"Parquet, doubles":    parquetList[float64](t, parquet.Compression(&parquet.Snappy)),
	}
}

func TestEveryFormOfListGivesTheSameRecords(t *testing.T) {
	server := fetchtest.NewServer(t)
	file := server.Put("f", []byte("one....two"))
	want := []Record{{file, 0, 3, "http://a.test/?t=1,2"}, {file, 7, 3, "http://a.test/2"}}
	for name, list := range listForms(t) {
		t.Run(name, func(t *testing.T) {
			inFolder(t, map[string]string{"list": list})
			for _, arg := range []string{"list", server.Put("list", []byte(list)), "-"} {
				set := resolve(t, served(server, Spec{Args: []string{arg}, Stdin: strings.NewReader(list)}))
				wantSources(t, set, "listed records 1-2 records")
				if got := contents(set.Sources[0].Pieces(t.Context())); !slices.Equal(recordsOf(t, set.Sources[0]), want) || !slices.Equal(got, []string{"one", "two"}) {
					t.Errorf("%s: records %v hold %q", arg, recordsOf(t, set.Sources[0]), got)
				}
			}
		})
	}
}

func TestBadRowsCostOnlyThemselves(t *testing.T) {
	server := fetchtest.NewServer(t)
	const rest = "listed records 1-2 records"
	for list, want := range map[string][]string{
		csvList + "u,f,1.2E+08,3\n":                           {`list:4: line 4: the offset "1.2E+08"`, rest},
		csvList + "u,f,5,-1\n":                                {`list:4: the length "-1"`, rest},
		csvList + "http://a.test/?t=1,2,f,5,3\n":              {"list:4: needs quotes", rest},
		csvList + "u\n":                                       {"list:4: the file name is missing", rest},
		cdxJSON + "\n{\"url\": ":                              {"list:4: bad JSON", rest},
		cdxClassic + "short line\n":                           {"list:3: 2 fields, not 11", rest},
		"url,warc_filename,warc_record_offset\nu,f,1\n":       {"list: needs the column warc_record_length"},
		" CDX N b a m s k r V g\nk 1 u text/html 200 - - 0 f": {"list: no record lengths"},
		parquetList[int32](t)[:60]:                            {"list: list: "},
	} {
		inFolder(t, map[string]string{"list": list})
		wantSources(t, resolve(t, served(server, Spec{Args: []string{"list"}})), want...)
	}
}

func TestSitesNarrowAListBeforeAnyFetch(t *testing.T) {
	inFolder(t, map[string]string{"list": csvList + "https://WWW.b.test/,g,0,3\n"})
	set := resolve(t, served(fetchtest.NewServer(t), Spec{Args: []string{"list"}, Sites: []string{"b.test"}}))
	if got := recordsOf(t, set.Sources[0]); len(got) != 1 || got[0].URL != "https://WWW.b.test/" {
		t.Errorf("records: %v", got)
	}
}

// spaced lists n records of 1,000 bytes with a gap after each.
func spaced(file string, n, gap int) (records []Record) {
	for i := range n {
		records = append(records, Record{File: file, Offset: int64(i * (1000 + gap)), Length: 1000})
	}
	return records
}

func TestMergesNeighboursOnlyWhenLittleIsWasted(t *testing.T) {
	server := fetchtest.NewServer(t)
	file, set := server.Put("f", make([]byte, 100_000)), resolve(t, served(server, Spec{Args: []string{t.TempDir()}}))
	for gap, want := range map[int][2]int{0: {1, 20_000}, 100: {1, 21_900}, 1000: {20, 20_000}} {
		contents(set.Reread(t.Context(), spaced(file, 20, gap)))
		if requests, sent := server.Take(); [2]int{len(requests), sent} != want {
			t.Errorf("gaps of %d: %d requests for %d bytes, want %v", gap, len(requests), sent, want)
		}
	}
}

func TestAnyRecordsAreReadExactly(t *testing.T) {
	server, data := fetchtest.NewServer(t), fmt.Sprint(spaced("x", 50, 7))
	inFolder(t, map[string]string{"local": data})
	files := []string{server.Put("ranges", []byte(data)), server.Put("whole", []byte(data)), "local"}
	server.Fail(func(r fetchtest.Request) fetchtest.Fault {
		if r.Name == "whole" {
			return fetchtest.NoRanges
		}
		return nil
	})
	rapid.Check(t, func(rt *rapid.T) {
		spec := served(server, Spec{Args: []string{"local"}})
		spec.Network.Connections = rapid.IntRange(1, 4).Draw(rt, "connections")
		records := rapid.SliceOfN(rapid.Custom(func(rt *rapid.T) Record {
			offset := rapid.IntRange(0, len(data)-100).Draw(rt, "offset")
			return Record{File: rapid.SampledFrom(files).Draw(rt, "file"), Offset: int64(offset), Length: rapid.Int64Range(1, 100).Draw(rt, "length")}
		}), 0, 12).Draw(rt, "records")
		got := contents(resolve(t, spec).Reread(t.Context(), records))
		var want []string
		for _, r := range inFileOrder(records) {
			want = append(want, data[r.Offset:r.Offset+r.Length])
		}
		if !slices.Equal(got, want) {
			rt.Fatalf("read %q, want %q", got, want)
		}
	})
}

func TestAFailedRecordCostsOnlyItself(t *testing.T) {
	server := fetchtest.NewServer(t)
	set := resolve(t, served(server, Spec{Args: []string{t.TempDir()}}))
	short, whole := server.Put("b-short", []byte("one+")), server.Put("d-whole", []byte("three"))
	server.Fail(func(r fetchtest.Request) fetchtest.Fault {
		if r.Name == "d-whole" {
			return fetchtest.NoRanges
		}
		return nil
	})
	records := append(spaced(server.URL+"a-gone", 50, 5000),
		Record{File: short, Length: 3}, Record{File: short, Offset: 3, Length: 3},
		Record{File: server.Put("c", []byte("two")), Length: 3}, Record{File: server.URL + "c", Offset: 1, Length: 1 << 40},
		Record{File: whole, Offset: 1 << 30, Length: 3})
	got := contents(set.readRecords(t.Context(), records, maxListedPass))
	want := append(slices.Repeat([]string{"404"}, 50), "one", "past the end", "two", "over the limit", "does not serve byte ranges")
	if !slices.EqualFunc(got, want, strings.Contains) {
		t.Errorf("read %q", got)
	}
	if requests, _ := server.Take(); len(requests) > fetch.DefaultConnections+3 {
		t.Errorf("%d requests: a missing file is asked for again and again", len(requests))
	}
}

func TestServerWithoutRangesIsAskedForThemOnlyOnce(t *testing.T) {
	server := fetchtest.NewServer(t)
	server.Fail(func(fetchtest.Request) fetchtest.Fault { return fetchtest.NoRanges })
	set, records := resolve(t, served(server, Spec{Args: []string{t.TempDir()}})), spaced(server.Put("f", make([]byte, 100_000)), 20, 1000)
	contents(set.Reread(t.Context(), records))
	server.Take()
	got := contents(set.Reread(t.Context(), records))
	if requests, _ := server.Take(); len(got) != 20 || len(got[19]) != 1000 || len(requests) != 1 {
		t.Errorf("%d records by %v", len(got), requests)
	}
}

func TestBlockEndsThePieces(t *testing.T) {
	server := fetchtest.NewServer(t)
	server.Fail(func(fetchtest.Request) fetchtest.Fault { return fetchtest.Status(http.StatusForbidden) })
	var errs []error
	for _, err := range resolve(t, served(server, Spec{Args: []string{t.TempDir()}})).Reread(t.Context(), spaced(server.URL+"f", 50, 5000)) {
		errs = append(errs, err)
	}
	if len(errs) != 1 || !errors.Is(errs[0], fetch.ErrBlocked) {
		t.Errorf("errors: %v", errs)
	}
}

// FuzzTextLists checks that no text list, however broken, gives a record that could not be asked for.
func FuzzTextLists(f *testing.F) {
	for name, list := range listForms(f) {
		if !strings.HasPrefix(name, "Parquet") {
			f.Add([]byte(list))
		}
	}
	f.Fuzz(func(t *testing.T, list []byte) {
		sniff("list", list)
		for _, all := range []rows{csvRows(bytes.NewReader(list)), cdxRows(bytes.NewReader(list))} {
			for w := range all {
				if r, err := w.record(); err == nil && (r.File == "" || r.Offset < 0 || r.Offset+r.Length <= r.Offset) {
					t.Errorf("record %+v", r)
				}
			}
		}
	})
}

func TestEmptyListsAreErrors(t *testing.T) {
	const header = "url,warc_filename,warc_record_offset,warc_record_length\n"
	inFolder(t, map[string]string{"a.paths": "# none\n", "b.txt": "", "c.csv": header, "d.csv": header + "http://a.test/,x.warc,0,9\n"})
	wantSources(t, resolve(t, Spec{Args: []string{"a.paths", "b.txt", "c.csv"}}), "a.paths: names no files", "b.txt: is empty", "c.csv: names no records")
	if set := resolve(t, Spec{Args: []string{"c.csv", "d.csv"}}); len(set.Sources) != 1 || set.Sources[0].Err != nil {
		t.Errorf("an empty part beside another gave %+v", set.Sources)
	}
}

func TestALongListIsSortedOnDiskAndCutIntoBatches(t *testing.T) {
	const n = 2*batchSize + 7
	list := "warc_filename,warc_record_offset,warc_record_length\n"
	for i := range 2 * n { // each place twice, out of order
		place := i * 31 % n
		list += fmt.Sprintf("f%d,%d,%d\n", place%3, place, 1+i/n)
	}
	inFolder(t, map[string]string{"list": list})
	spec := served(fetchtest.NewServer(t), Spec{Args: []string{"list"}})
	inMemory := resolve(t, spec)
	spec.Memory = 4 << 10
	set := resolve(t, spec)
	wantSources(t, set, "listed records 0001-1000 records", "listed records 1001-2000 records", "listed records 2001-2007 records")
	var all []Record
	for i, s := range set.Sources {
		if all = append(all, recordsOf(t, s)...); s.Fingerprint != inMemory.Sources[i].Fingerprint {
			t.Errorf("the fingerprint of %s depends on the memory", s.Name)
		}
	}
	if len(all) != n || !slices.Equal(all, inFileOrder(slices.Clone(all))) || slices.ContainsFunc(all, func(r Record) bool { return r.Length != 2 }) {
		t.Errorf("%d records, beginning with %v", len(all), all[:5])
	}
}
