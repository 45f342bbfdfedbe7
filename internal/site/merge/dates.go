package merge

import (
	"time"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/text/dates"
)

const day = 24 * time.Hour

// span is how long a stretch of time a date stands for.
func span(d *forum.Date) time.Duration {
	switch d.Precision {
	case "second":
		return time.Second
	case "minute":
		return time.Minute
	case "hour":
		return time.Hour
	case "day":
		return day
	case "week":
		return 7 * day
	case "month":
		return 31 * day
	}
	return 366 * day
}

// datesAgree reports whether two dates can be the same moment. A missing date
// agrees with any.
func datesAgree(a, b *forum.Date) bool {
	if a == nil || b == nil {
		return true
	}
	slack := max(span(a), span(b))
	if a.Relative || b.Relative {
		slack *= 2 // "2 years ago" may be rounded either way
	}
	if a.Relative != b.Relative || a.IsUTC != b.IsUTC {
		slack += day // they may be in different zones
	}
	return a.Time.Sub(b.Time).Abs() < slack
}

// morePrecise reports whether a should replace b as a post's date.
func morePrecise(a, b *forum.Date) bool {
	if a == nil || b == nil {
		return a != nil
	}
	return datesAgree(a, b) && (span(a) < span(b) || span(a) == span(b) && b.Relative && !a.Relative)
}

// momentOf returns a post's absolute date as its id uses it, or "" if it has
// none. Whether 03/04 is in March or April may be settled only by other pages,
// so day and month are put in a fixed order, and a post has the same id with
// those pages and without them.
func momentOf(p *forum.Post) string {
	date := p.PostedAt
	if date == nil {
		date = eitherReading(p.PostedAtText)
	}
	if date == nil || date.Relative {
		return ""
	}
	t := date.Time
	if int(t.Month()) > t.Day() {
		t = time.Date(t.Year(), time.Month(t.Day()), int(t.Month()), t.Hour(), t.Minute(), 0, 0, time.UTC)
	}
	return t.Format("200601021504")
}

func eitherReading(text string) *forum.Date {
	if text == "" {
		return nil
	}
	for _, match := range dates.Find(text, "") {
		if match.Ambiguous() {
			return match.Resolve(time.Time{}, dates.DayFirst)
		}
	}
	return nil
}
