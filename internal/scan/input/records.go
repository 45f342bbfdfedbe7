package input

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/threadmill/threadmill/internal/saved"
	"github.com/threadmill/threadmill/internal/text/urls"
)

const (
	// maxLocated bounds the cache of where a list's files are. A crawl has fewer.
	maxLocated = 1 << 17
	// maxBadRows is how many of a list's unreadable rows are reported one by one.
	maxBadRows = 20
)

// A row is one entry of a record list, as text. Only file, offset and length are required.
type row struct {
	number               int // of the line or row, from 1
	url                  string
	file, offset, length string
	mime                 string
	err                  error // what is wrong with this row alone
}

// rows yields a list's rows. An error ends it.
type rows = iter.Seq2[row, error]

// set fills the field that a column or key of any list format stands for, and
// says whether there is one.
func (w *row) set(column, value string) bool {
	switch column {
	case "url":
		w.url = value
	case "warc_filename", "filename":
		w.file = value
	case "warc_record_offset", "offset":
		w.offset = value
	case "warc_record_length", "length":
		w.length = value
	case "content_mime_detected", "mime-detected":
		w.mime = cmp.Or(value, w.mime)
	case "content_mime_type", "mime":
		w.mime = cmp.Or(w.mime, value)
	default:
		return false
	}
	return true
}

func columnName(header string) string {
	return strings.ReplaceAll(strings.ToLower(strings.TrimSpace(header)), " ", "_")
}

func checkColumns(columns []string) error {
	var w row
	for _, column := range columns {
		w.set(column, "present")
	}
	var missing []string
	for name, value := range map[string]string{"warc_filename": w.file, "warc_record_offset": w.offset, "warc_record_length": w.length} {
		if value == "" {
			missing = append(missing, name)
		}
	}
	if slices.Sort(missing); len(missing) > 0 {
		return fmt.Errorf("a list of records needs the column %s", strings.Join(missing, " and "))
	}
	return nil
}

func (w row) record() (Record, error) {
	if w.err != nil {
		return Record{}, w.err
	}
	if w.file == "" {
		return Record{}, errors.New("the file name is missing")
	}
	offset, err := byteCount("offset", w.offset, 0)
	if err != nil {
		return Record{}, err
	}
	length, err := byteCount("length", w.length, 1)
	return Record{w.file, offset, length, strings.Clone(w.url)}, err
}

// byteCount allows the ".0" that a data frame adds, but no exponent or
// separator: a spreadsheet that wrote those may have dropped digits.
func byteCount(what, text string, least int64) (int64, error) {
	const bits = 62 // so that an offset and a length can be added
	n, err := strconv.ParseInt(strings.TrimSuffix(text, ".0"), 10, bits)
	if err != nil || n < least {
		return 0, fmt.Errorf("the %s %q is not a plain whole number of at least %d", what, text, least)
	}
	return n, nil
}

// isMedia says whether a media type rules out a web page. Servers mislabel
// pages as text or as nothing in particular, so such types do not.
func isMedia(mime string) bool {
	mime = strings.ToLower(mime)
	for _, mark := range []string{"image/", "video/", "audio/", "font", "text/css", "javascript", "/pdf", "zip"} {
		if strings.Contains(mime, mark) {
			return true
		}
	}
	return false
}

// addRecordList takes in the records of a CDX, CSV or Parquet file.
func (r *resolver) addRecordList(list string) error {
	file, err := r.open(r.ctx, list)
	if err != nil {
		return err
	}
	defer file.Close()
	buffered := bufio.NewReaderSize(file, headSize)
	head, err := buffered.Peek(headSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if bytes.HasPrefix(head, parquetMagic) {
		return r.addRows(list, "row", r.parquetRows(list, buffered), r.addRecord)
	}
	if slices.ContainsFunc(firstLines(head), isCSVHeader) {
		return r.addRows(list, "line", csvRows(buffered), r.addRecord)
	}
	return r.addRows(list, "line", cdxRows(buffered), r.addRecord)
}

func (r *resolver) addRows(list, rowWord string, all rows, add func(Record)) error {
	located := map[string]string{}
	bad, empty := 0, true
	for w, err := range all {
		if err = cmp.Or(err, r.fatal, r.ctx.Err()); err != nil {
			return fmt.Errorf("%s: %w", list, err)
		}
		empty, r.hasRows = false, true
		if isMedia(w.mime) || w.url != "" && !r.isWanted(w.url) {
			continue
		}
		record, err := w.record()
		if err != nil {
			if bad++; bad <= maxBadRows {
				r.report(fmt.Sprintf("%s:%d", list, w.number), fmt.Errorf("%s: %s %d: %w", list, rowWord, w.number, err))
			}
			continue
		}
		if located[record.File] == "" {
			if len(located) == maxLocated {
				clear(located)
			}
			located[strings.Clone(record.File)] = r.locate(list, record.File)
		}
		record.File = located[record.File]
		add(record)
	}
	if empty && !strings.HasPrefix(list, r.spec.IndexURL) {
		r.emptyLists = append(r.emptyLists, list)
	}
	if bad > maxBadRows {
		return fmt.Errorf("%s: %d more %ss cannot be read", list, bad-maxBadRows, rowWord)
	}
	return nil
}

func (r *resolver) isWanted(url string) bool {
	if len(r.spec.Sites) == 0 {
		return true
	}
	_, chosen := Sites(r.spec.Sites).Find(urls.Site(saved.Original(url)))
	return chosen
}

// reportEmptyLists lets empty parts pass beside others, since a query may write some.
func (r *resolver) reportEmptyLists() {
	if r.hasRows {
		return
	}
	for _, list := range r.emptyLists {
		r.report(list, fmt.Errorf("%s: the list names no records", list))
	}
}
