package mail

import (
	"regexp"
	"slices"
	"strings"

	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/internal/text/words"
)

// This file knows the URLs of the pages that list messages.

var (
	indexNames, threadNames = words.SetOf("mail.index", "mail.thread-index"), words.SetOf("mail.thread-index")
	searchParams            = words.SetOf("mail.search-param")
)

// IsIndex reports whether a page that has these rows is an index: it stands in the folder of their list, and is no search.
func IsIndex(address string, rows []Row) bool {
	if len(rows) == 0 {
		return false
	}
	list := ListOf(address, rows)
	own, ok := list.Beside(address)
	if !ok || own.ListURL() != list.ListURL() || slices.ContainsFunc(own.query, func(q urls.Param) bool { return searchParams.Has(q.Name) }) {
		return false
	}
	// A page about the list may link to a message or two.
	const minRows = 3
	return own.LooksLikeIndex() || own.hasPlainFolders() && len(rows) >= minRows
}

// ListOf returns the list of an index's rows. If their URLs name none, it is that of a month's own URL.
func ListOf(address string, rows []Row) Place {
	own := IndexPlace(address)
	if len(rows) == 0 {
		return own
	}
	list := PlaceOf(rows[len(rows)/2].URL)
	if list.isUnlisted() && slices.ContainsFunc(own.rest, isPeriod) || list.isRouteBeside(own) && own.rest[0] == "" {
		return own
	}
	return list
}

// isUnlisted reports a message under a route at the top of its site, where those of all lists may be.
func (p Place) isUnlisted() bool { return p.ListName() == "" && routes.Has(p.rest[0]) }

// isRouteBeside reports a message under a route that stands beside a list's folder.
func (p Place) isRouteBeside(list Place) bool {
	return len(p.folders) > 0 && routes.Has(p.rest[0]) && len(list.folders) == len(p.folders)+1 && list.Shelf() == p.Folder()
}

// IsNested reports rows that outline threads.
func IsNested(rows []Row) bool {
	return slices.ContainsFunc(rows, func(row Row) bool { return row.Root != row.URL })
}

// IndexPlace takes apart the URL of an index, whose own name, if any, is no folder.
func IndexPlace(address string) Place {
	p := parsePlace(address)
	end := len(p.rest) - 1
	for end > 0 && (isPeriod(p.rest[end-1]) || routes.Has(p.rest[end-1])) {
		end--
	}
	p.folders, p.rest = p.rest[:end], p.rest[end:]
	return p
}

// IsFront reports the list's own page.
func (p Place) IsFront() bool {
	if p.listParam() != nil {
		return p.hasOnlyNumbers(len("99"))
	}
	return len(p.rest) == 1 && (p.rest[0] == "" || strings.HasPrefix(p.rest[0], "index.")) && len(p.query) == 0
}

// hasOnlyNumbers reports a query that has nothing but the list and short numbers.
func (p Place) hasOnlyNumbers(maxDigits int) bool {
	listKey := p.listKey()
	return !slices.ContainsFunc(p.query, func(q urls.Param) bool {
		return q.Name != listKey && (len(q.Value) > maxDigits || digits.FindString(q.Value) != q.Value)
	})
}

// HasPeriod reports a page in the folder of a month or a year.
func (p Place) HasPeriod() bool { return slices.ContainsFunc(p.rest[:len(p.rest)-1], isPeriod) }

func (p Place) hasPlainFolders() bool {
	return !slices.ContainsFunc(p.rest[:len(p.rest)-1], func(folder string) bool { return !isPeriod(folder) && !routes.Has(folder) })
}

// fileName returns the last segment without its number and its extension.
func (p Place) fileName() string {
	name, _, _ := strings.Cut(p.rest[len(p.rest)-1], ".")
	return strings.TrimRight(name, "0123456789")
}

func (p Place) mayBePage() bool {
	last := p.rest[len(p.rest)-1]
	return !strings.Contains(last, ".") || urls.IsPageFile(last) || isMessageID(last)
}

// MayShowMail reports the URL of an index, or of a page with some id. A form or a download has neither.
func (p Place) MayShowMail() bool {
	return p.LooksLikeIndex() || p.listParam() != nil || p.mayBePage() && strings.ContainsAny(p.Pattern(), "+{")
}

// LooksLikeIndex reports the page of a list or of a period, or one beside it that is named like an index.
func (p Place) LooksLikeIndex() bool {
	if p.listParam() != nil {
		return p.hasOnlyNumbers(len("200601"))
	}
	isNamed := p.rest[len(p.rest)-1] == "" || indexNames.Has(p.fileName()) && p.mayBePage()
	return isNamed && !slices.ContainsFunc(p.rest[:len(p.rest)-1], func(folder string) bool { return !isPeriod(folder) }) &&
		!slices.ContainsFunc(p.query, func(q urls.Param) bool { return !urls.IsPosition(q.Name) })
}

// SaysThread reports an index whose name says that it is sorted by thread.
func (p Place) SaysThread() bool { return threadNames.Has(p.fileName()) }

var lastNumber = regexp.MustCompile(`(\d+)(\.[a-z]+)?$`)

// pageNumber returns the number that ends an index's name or its last parameter, or "".
func (p Place) pageNumber() string {
	text := p.rest[len(p.rest)-1]
	if len(p.query) > 0 {
		text = p.query[len(p.query)-1].String()
	}
	if found := lastNumber.FindStringSubmatch(text); found != nil && found[0] != text && p.listParam() == nil {
		return found[1]
	}
	return ""
}

// IsLater reports an index with a number that a first page would not have.
func (p Place) IsLater() bool {
	return strings.Trim(p.pageNumber(), "0") != "" && p.pageNumber() != "1"
}

// IsLaterPageOf reports an index's URL with a number added.
func (p Place) IsLaterPageOf(first Place) bool {
	return p.IsLater() && p.fileName() == first.fileName() && p.FolderPattern() == first.FolderPattern() && len(p.query) <= 1
}

// IndexPattern is like Pattern, but keeps first pages and later ones apart.
func (p Place) IndexPattern() string {
	const anyNumber, laterNumber = `\d+`, `(?:[2-9]|[1-9]\d+)`
	pattern, number := p.Pattern(), p.pageNumber()
	at := strings.LastIndex(pattern, anyNumber)
	if number == "" || at < 0 {
		return pattern
	} else if p.IsLater() {
		number = laterNumber
	}
	return pattern[:at] + number + pattern[at+len(anyNumber):]
}

// FolderPattern is the pattern of the folder that the page is in.
func (p Place) FolderPattern() string {
	if p.listParam() != nil {
		return p.Pattern()
	}
	p.rest, p.query, p.bare = append(slices.Clone(p.rest[:len(p.rest)-1]), ""), nil, false
	return p.Pattern()
}
