package byline

import (
	"slices"
	"strings"
	"time"
	"unicode"

	"golang.org/x/net/html/atom"

	"github.com/threadmill/threadmill/internal/page/hints"
	"github.com/threadmill/threadmill/internal/text/dates"
	"github.com/threadmill/threadmill/tree"
)

func (s *Scanner) addAttribute(n tree.Node) {
	if s.t.End(n)-n > maxDateNodes {
		return
	}
	switch s.t.Tag(n) {
	case atom.Img, atom.Svg:
		title := s.t.Attr(n, "title")
		if s.t.End(n) > n+2 && s.t.Name(n+1) == "title" {
			title = s.t.Data(n + 2)
		}
		if strings.Contains(title, " ") || strings.Contains(title, ":") {
			s.tryAttribute(n, title)
		}
		return
	case atom.Input, atom.Link, atom.Br, atom.Li, atom.Source, atom.Button, atom.Ul, atom.Label, atom.Form, atom.Picture:
		return
	case atom.Meta:
		if IsPublished(s.t, n) {
			s.tryAttribute(n, s.t.Attr(n, "content"))
		}
		return
	}
	if s.tryAttribute(n, s.t.Attr(n, "datetime")) {
		return
	}
	if tag := s.t.Tag(n); tag != atom.A && s.t.End(n)-n <= maxDateNodes/2 {
		for name, value := range s.t.Attrs(n) {
			if namesDate(name) && s.tryAttribute(n, value) {
				return
			}
		}
	}
	// A title of digits alone is a count or an id more often than a time.
	if title := s.t.Attr(n, "title"); strings.ContainsAny(title, ":/.- ") && !s.tryAttribute(n, title) {
		s.tryCaptioned(n, title)
	}
}

// tryCaptioned reads a tooltip such as "On the sender's clock: 3 May 2020 12:30" over a time of day.
func (s *Scanner) tryCaptioned(n tree.Node, title string) {
	caption, value, found := strings.Cut(title, ": ")
	if !found || !hasYear(value) || s.t.End(n) != n+2 || hints.In(caption).Has(hints.SaysEdited|hints.SaysLatest) {
		return
	}
	if shown := s.t.Text(n); shown != "" && len(shown) <= len("12:30 p.m.") && (strings.HasSuffix(value, shown) || unicode.IsDigit(rune(shown[0])) && strings.ContainsAny(shown, ":.")) {
		s.tryAttribute(n, value)
	}
}

func namesDate(attribute string) bool {
	name, isData := strings.CutPrefix(attribute, "data-")
	return name == "ts" || name == "content" && !isData ||
		isData && !namesEdit(name) && (strings.Contains(name, "time") || strings.Contains(name, "date") || name == "created" || name == "tooltip" || name == "utc" || name == "original-title" || name == "tippy-content")
}

func namesEdit(attribute string) bool {
	return strings.Contains(attribute, "edit") || strings.Contains(attribute, "modif") || strings.Contains(attribute, "update")
}

func (s *Scanner) tryAttribute(n tree.Node, value string) bool {
	value = dates.WithoutZoneName(value)
	if len(value) < len("1/1/01") || len(value) > 2*maxDate || !hasYear(value) && !strings.Contains(value, ":") {
		return false
	}
	match, ok := dateIn(value, s.lang)
	if ok && match.HasDay {
		s.marked = append(s.marked, mark{n, match, s.size})
	}
	return ok && match.HasDay
}

// hasYear reports four digits in a row. Without them or a time, an attribute tells no more than the text.
func hasYear(value string) bool {
	run := 0
	for i := range len(value) {
		if run++; value[i] < '0' || value[i] > '9' {
			run = 0
		} else if run == len("2006") {
			return true
		}
	}
	return false
}

// dateIn returns the date in an attribute. A tooltip may give the time of an
// edit, alone or after that of posting.
func dateIn(value, lang string) (dates.Match, bool) {
	if match, ok := dates.FromAttr(value, lang); ok {
		return match, !hints.In(value).Has(hints.SaysEdited)
	}
	found := dates.Find(value, lang)
	if len(found) != 2 || found[0].Start > maxLabel {
		return dates.Match{}, false
	}
	return found[0], !hints.In(value[:found[0].Start]).Has(hints.SaysEdited) && hints.In(value[found[0].End:]).Has(hints.SaysEdited)
}

// isLater reports an exact time that follows the one shown, and by no difference between zones.
func isLater(exact, shown dates.Match) bool {
	if !exact.HasYear || !shown.HasYear || !shown.HasDay || shown.MayBeYearFirst() {
		return false
	}
	const widestZones, zoneStep = 26 * time.Hour, 15 * time.Minute
	for _, order := range [...]dates.Order{dates.DayFirst, dates.MonthFirst} {
		gap := exact.Resolve(time.Time{}, order).Time.Truncate(time.Minute).Sub(shown.Resolve(time.Time{}, order).Time.Truncate(time.Minute))
		if gap <= time.Minute || !shown.HasTime && gap < 2*widestZones || gap <= widestZones && (gap+time.Minute)%zoneStep <= 2*time.Minute {
			return false
		}
	}
	return true
}

// joinIcons gives the tooltip of an icon to the vaguer date beside it, among the stamps of one line.
func (s *Scanner) joinIcons(first int) {
	for i := first; i < len(s.stamps); i++ {
		icon := s.stamps[i]
		if icon.HasShown || icon.Text != "" || s.t.Tag(icon.Node) == atom.Meta {
			continue
		}
		joined := false
		for _, at := range [...]int{i + 1, i - 1} {
			if joined || at < first || at >= len(s.stamps) || icon.Role == Edited {
				continue
			}
			if shown := &s.stamps[at]; !shown.HasExact && detail(shown.Shown) < detail(icon.Exact) {
				shown.Exact, shown.HasExact, joined = icon.Exact, true, true
				if at > i {
					shown.Before, shown.Role, shown.Labelled = icon.Before+shown.Before, max(shown.Role, icon.Role), shown.Labelled || icon.Labelled
				}
			}
		}
		// Alone, a picture's date is more likely the picture's.
		if tag := s.t.Tag(icon.Node); joined || tag == atom.Img || tag == atom.Svg {
			s.stamps = slices.Delete(s.stamps, i, i+1)
			i--
		}
	}
}

// IsPublished reports an element whose date microdata calls that of publishing.
func IsPublished(t *tree.Tree, n tree.Node) bool {
	return hasProperty(t, n, "datePublished") || hasProperty(t, n, "dateCreated")
}

// IsModified reports one whose date it calls that of the last change.
func IsModified(t *tree.Tree, n tree.Node) bool { return hasProperty(t, n, "dateModified") }

func hasProperty(t *tree.Tree, n tree.Node, name string) bool {
	return strings.Contains(t.Attr(n, "itemprop"), name) || strings.Contains(t.Attr(n, "property"), name)
}
