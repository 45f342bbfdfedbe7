package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/threadmill/threadmill/archive"
	"github.com/threadmill/threadmill/internal/output/table"
	"github.com/threadmill/threadmill/internal/page/rights"
	"github.com/threadmill/threadmill/internal/scan/fetch"
	"github.com/threadmill/threadmill/internal/scan/input"
	"github.com/threadmill/threadmill/internal/scan/spill"
	"github.com/threadmill/threadmill/internal/text/urls"
)

// maxLoggedErrors is how many damaged records get a line in the log. All are
// in the errors table.
const maxLoggedErrors = 10

// tallyOfSite starts the name under which a spill counts a chosen site's pages.
const tallyOfSite = "pages of "

// tallyOfRecords is the name under which a spill counts its listed records.
const tallyOfRecords = "records done"

// A scanner scans one unit.
type scanner struct {
	*job
	ctx    context.Context
	spill  *spill.Writer
	counts map[string]int64
	read   int64 // bytes told to the meter
}

func (s *scanner) scanPiece(p piece) error {
	source := p.source
	switch {
	case source.IsAbsent():
		return s.note(source.Name, "", source.Err, false)
	case source.Kind == input.Page: // which is no record that could be read again
		return s.take(source.Name, "", true, source.Responses(s.ctx))
	case source.Kind == input.Records:
		return s.scanRecords(source)
	case !source.Remote && source.Err == nil:
		return s.take(source.Name, "", false, source.Range(s.ctx, p.start, p.end))
	}
	return s.take(source.Name, "", source.Kind != input.Archive, source.Responses(s.ctx))
}

// scanRecords spills every page, so that a listed record is never fetched twice.
func (s *scanner) scanRecords(source *input.Source) error {
	var decoder archive.Decoder
	for piece, err := range source.RecordsAfter(s.ctx, int(s.counts[tallyOfRecords])) {
		responses := only(nil, err)
		if err == nil {
			responses = only(decodePiece(&decoder, piece))
		}
		if err := s.take(piece.File, piece.URL, true, placed(piece, responses)); err != nil {
			return err
		}
		s.counts[tallyOfRecords]++
	}
	return s.ctx.Err()
}

// placed makes an error about a listed record say which record it is.
func placed(piece input.Piece, responses iter.Seq2[*archive.Response, error]) iter.Seq2[*archive.Response, error] {
	return func(yield func(*archive.Response, error) bool) {
		for r, err := range responses {
			if errors.Is(err, archive.ErrNoResponse) {
				continue // an index also lists revisits
			}
			if err != nil && (piece.URL != "" || piece.Offset > 0) && !errors.As(err, new(*archive.RecordError)) {
				err = &archive.RecordError{File: piece.File, Offset: piece.Offset, URL: piece.URL, Err: err}
			}
			if !yield(r, err) {
				return
			}
		}
	}
}

func only(r *archive.Response, err error) iter.Seq2[*archive.Response, error] {
	return func(yield func(*archive.Response, error) bool) { yield(r, err) }
}

// maxRecordBytes bounds what is read of one listed record, whatever length the list claims.
const maxRecordBytes = 64 << 20

func decodePiece(decoder *archive.Decoder, piece input.Piece) (*archive.Response, error) {
	record, err := io.ReadAll(io.LimitReader(piece, maxRecordBytes))
	if err != nil {
		return nil, err
	}
	return decoder.Decode(piece.File, piece.Offset, record)
}

// take spills the responses of one file, and notes what is lost of it.
func (s *scanner) take(file, url string, spillAll bool, responses iter.Seq2[*archive.Response, error]) (err error) {
	crash := guard(func() {
		for r, readErr := range responses {
			if err = s.ctx.Err(); err != nil {
				return
			}
			if readErr == nil {
				readErr = checkURL(r)
			}
			if readErr != nil {
				err = s.lose(file, url, readErr)
			} else {
				err = s.add(r, spillAll)
			}
			if err != nil {
				return
			}
		}
	})
	if crash != nil {
		return s.lose(file, url, fmt.Errorf("%s: %w", file, crash))
	}
	return err
}

func checkURL(r *archive.Response) error {
	if err := urls.CheckLength(r.URL); err != nil {
		const shownBytes = 200
		return &archive.RecordError{File: r.File, Offset: r.Offset, URL: strings.ToValidUTF8(r.URL[:shownBytes], "") + "…", Err: err}
	}
	return nil
}

func (s *scanner) add(r *archive.Response, spillAll bool) error {
	s.read += r.Length
	s.meter.done.Add(r.Length)
	s.counts[countResponses]++
	site := urls.Site(r.URL)
	name, chosen := input.Sites(s.Input.Sites).Find(site)
	if len(s.Input.Sites) > 0 && !chosen {
		s.counts[countResponsesOtherSite]++
		return nil
	}
	c := spill.Capture{
		URL: r.URL, Status: r.Status, Location: r.Location, CapturedAt: r.CapturedAt, HTML: r.HTML, Truncated: r.Truncated,
		Size: int64(len(r.Body)), File: r.File, Offset: r.Offset, Length: r.Length,
		OptOut: rights.HeadersOptOut(r.RobotsTag, r.TDMReservation),
	}
	switch {
	case !c.HTML:
		s.counts[countResponsesNotHTML]++
	case !c.IsPage():
		s.counts[countResponsesNotOK]++
	default:
		if chosen {
			s.counts[tallyOfSite+name]++
		}
		return s.addPage(c, r, spillAll || s.examinesAll(site))
	}
	return s.spill.Add(c, nil)
}

func (s *scanner) addPage(c spill.Capture, r *archive.Response, wanted bool) error {
	s.counts[countPages]++
	if c.Truncated {
		s.counts[countPagesTruncated]++
	}
	if guard(func() { c.Passed = s.gate(r.URL, r.Body) }) != nil {
		c.Passed = true
	}
	if c.Passed {
		s.counts[countPagesPassed]++
		c.Digest = xxhash.Sum64(r.Body)
	}
	// A record without a length cannot be read again by its offset.
	if c.Passed || wanted || r.Length == 0 || probeRank(r.URL) < spilledProbeRanks {
		return s.spill.Add(c, r.Member())
	}
	return s.spill.Add(c, nil)
}

// lose adds a row to the errors table, unless the error is one that ends the job.
func (s *scanner) lose(file, url string, err error) error {
	if errors.Is(err, fetch.ErrBlocked) || s.ctx.Err() != nil {
		return cmp.Or(s.ctx.Err(), err)
	}
	return s.note(file, url, err, input.Failed(err))
}

// note adds a row to the errors table. mayPass has the next run try again.
func (s *scanner) note(file, url string, err error, mayPass bool) error {
	row := table.Error{WARCFile: file, URL: url, Stage: "input", Message: strings.TrimPrefix(err.Error(), file+": ")}
	record, inRecord := errors.AsType[*archive.RecordError](err)
	if inRecord {
		row = table.Error{WARCFile: record.File, WARCOffset: &record.Offset, URL: cmp.Or(record.URL, url), Stage: "scan", Message: record.Err.Error()}
	}
	switch {
	case mayPass:
		s.counts[countFetchesFailed]++
	case inRecord:
		s.counts[countRecordsDamaged]++
	default:
		s.counts[countInputsUnreadable]++
	}
	if s.meter.errors.Add(1) <= maxLoggedErrors || !inRecord {
		s.Log.Warn(err.Error())
	}
	return s.spill.AddError(row)
}

func (j *job) isChosen(site string) bool {
	_, found := input.Sites(j.Input.Sites).Find(site)
	return found
}

// examinesAll reports whether the user has named a site, so that the gate has no say.
func (j *job) examinesAll(site string) bool { return j.isChosen(site) || j.models[site] != nil }

// guard turns a panic in f into an error, so that one page cannot end a job.
func guard(f func()) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	f()
	return nil
}
