package mail

import (
	"cmp"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/internal/text/words"
)

// A Place is a URL in an archive, taken apart: a list's folder, then folders for
// periods or routes, then the page's own name.
type Place struct {
	origin string
	// folders lead to the list, whose name is the last. rest is the other segments, and ends in "" for a folder.
	folders, rest []string
	query         []urls.Param
	// bare says that it names the list's folder without the last slash.
	bare bool
}

var (
	routes, listParams = words.SetOf("mail.route"), words.SetOf("mail.list-param")

	period   = regexp.MustCompile(`^\d+$|^(?:19|20)\d\d|[-_](?:19|20)\d{4}|^(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[-_.]?\d{2,4}$|^\d\d[-_.](?:19|20)\d\d$`)
	numbered = regexp.MustCompile(`^([a-zA-Z_-]{0,12})\d{1,19}(\.[a-z]+)?$`)
	hashed   = regexp.MustCompile(`^(?:[\w=+-]{20,}|.*\d{8}.*)$`)
)

func isMessageID(segment string) bool {
	return strings.Contains(segment, "@") || strings.Contains(segment, "%40")
}

func isPeriod(segment string) bool {
	return period.MatchString(segment) && len(segment) <= len("Week-of-Mon-20060102") && !isMessageID(segment)
}

// PlaceOf takes apart the URL of a page with messages.
func PlaceOf(address string) Place {
	p := parsePlace(address)
	end := len(p.rest) - 1
	if p.rest[end] == "" {
		end = max(end-1, 0)
	}
	if end > 1 && len(p.rest[end]) == 1 && isMessageID(p.rest[end-1]) {
		end-- // a letter that chooses a view of the message
	}
	for end > 0 && (isPeriod(p.rest[end-1]) || routes.Has(p.rest[end-1])) {
		end--
	}
	p.folders, p.rest = p.rest[:end], p.rest[end:]
	return p
}

func parsePlace(address string) Place {
	_, target := urls.Split(address)
	path, _, _ := strings.Cut(target, "?")
	return Place{origin: urls.Origin(address), rest: strings.Split(path[1:], "/"), query: urls.Params(address)}
}

// Beside takes apart any URL in p's list or in one beside it, and reports whether it is there.
func (p Place) Beside(address string) (Place, bool) {
	other, depth := parsePlace(address), len(p.folders)
	if last := len(other.rest) - 1; last == depth-1 && other.rest[last] != "" && !urls.IsPageFile(other.rest[last]) && len(other.query) == 0 {
		other.rest, other.bare = append(other.rest, ""), true
	}
	if len(other.rest) <= depth || depth > 0 && !slices.Equal(other.rest[:depth-1], p.folders[:depth-1]) {
		return other, false
	}
	other.folders, other.rest = other.rest[:depth], other.rest[depth:]
	return other, p.listParam() == nil || other.listParam() != nil
}

// listParam returns the parameter that names the list. LISTSERV numbers its commands
// from A0, the list's own page, and may give them the list for a value.
func (p Place) listParam() *urls.Param {
	i := slices.IndexFunc(p.query, func(q urls.Param) bool { return listParams.HasFolded(q.Name) })
	if i < 0 {
		i = slices.IndexFunc(p.query, isCommand)
	}
	if i < 0 {
		return nil
	}
	return &p.query[i]
}

const frontCommand = "A0"

func isCommand(q urls.Param) bool { return q.Name == frontCommand || q.Name == "A1" || q.Name == "A2" }

// listKey returns the name of that parameter, or "".
func (p Place) listKey() string {
	if list := p.listParam(); list != nil {
		return list.Name
	}
	return ""
}

// Folder returns the path of the list's folder, with a slash at each end.
func (p Place) Folder() string {
	return strings.Join(slices.Concat([]string{""}, p.folders, []string{""}), "/")
}

// Shelf returns the path of the folder that holds the list and those beside it.
func (p Place) Shelf() string {
	if len(p.folders) > 0 && p.listParam() == nil {
		p.folders = p.folders[:len(p.folders)-1]
	}
	return p.Folder()
}

// Name tells the list from all others on its site.
func (p Place) Name() string { return p.Shelf() + p.ListName() }

// URL puts the place together again.
func (p Place) URL() string {
	address := p.origin + p.Folder() + strings.Join(p.rest, "/")
	if p.bare {
		return address[:len(address)-1]
	}
	for i, q := range p.query {
		address += []string{"?", "&"}[min(i, 1)] + q.String()
	}
	return address
}

// ListURL returns the URL that stands for the list. Not every archive has a page there.
func (p Place) ListURL() string {
	if q := p.listParam(); q != nil && slices.ContainsFunc(p.query, isCommand) {
		return p.origin + p.Folder() + p.rest[0] + "?" + frontCommand + "=" + q.Value
	} else if q != nil {
		return p.origin + p.Folder() + p.rest[0] + "?" + q.String()
	}
	return p.origin + p.Folder()
}

// ListName returns what the URL calls the list, or "".
func (p Place) ListName() string {
	name := ""
	if q := p.listParam(); q != nil {
		name = q.Value
	} else if len(p.folders) > 0 {
		name = p.folders[len(p.folders)-1]
	}
	if plain, err := url.PathUnescape(name); err == nil {
		return strings.ToValidUTF8(plain, "")
	}
	return name
}

// AnyList stands for the name of a list in a [Place.Pattern].
const AnyList = "\x00"

// Pattern returns a regex for the paths and queries of the pages like this one.
func (p Place) Pattern() string {
	var b strings.Builder
	for i, folder := range p.folders {
		if i == len(p.folders)-1 && p.listParam() == nil {
			b.WriteString("/" + AnyList)
		} else {
			b.WriteString("/" + regexp.QuoteMeta(folder))
		}
	}
	if p.bare {
		return b.String()
	}
	for i, segment := range p.rest {
		b.WriteString("/" + segmentPattern(segment, i < len(p.rest)-1))
	}
	listKey := p.listKey()
	for i, q := range p.query {
		b.WriteString([]string{`\?`, `[&;]`}[min(i, 1)])
		switch name := regexp.QuoteMeta(q.Name) + "="; {
		case !strings.Contains(q.String(), "="):
			b.WriteString(barePattern(q.Name))
		case q.Name == listKey && listKey != "":
			b.WriteString(name + AnyList)
		case strings.Trim(q.Value, "0123456789") != "" && (hashed.MatchString(q.Value) || isMessageID(q.Value) || period.MatchString(q.Value)):
			b.WriteString(name + `[^&;]+`)
		default:
			b.WriteString(name + digits.ReplaceAllLiteralString(regexp.QuoteMeta(q.Value), `\d+`))
		}
	}
	return b.String()
}

var (
	digits, token = regexp.MustCompile(`\d+`), regexp.MustCompile(`\w{16,}`)
	// slugged matches a number before or after the words of a subject.
	slugged = regexp.MustCompile(`^(?:(\d+[-_])[a-zA-Z][\w%-]*|[\w%]+[-_][\w%-]*[a-zA-Z]([-_][a-z]{0,2})\d+)(\.[a-z]+)?$`)
)

// barePattern returns a regex for a parameter that has no name.
func barePattern(value string) string {
	parts := strings.Split(value, ".")
	for i, part := range parts {
		parts[i] = cmp.Or(shortIDPattern(part), digits.ReplaceAllLiteralString(token.ReplaceAllLiteralString(regexp.QuoteMeta(part), `\w+`), `\d+`))
	}
	return strings.Join(parts, `\.`)
}

func segmentPattern(segment string, isFolder bool) string {
	if parts := slugged.FindStringSubmatch(segment); parts != nil && !isPeriod(segment) && parts[1] != "" {
		return `\d+[-_][^/?.]+` + regexp.QuoteMeta(parts[3])
	} else if parts != nil && !isFolder && parts[2] != "" {
		return `[^/?.]+` + parts[2] + `\d+` + regexp.QuoteMeta(parts[3])
	}
	if pattern := shortIDPattern(segment); pattern != "" && !isPeriod(segment) {
		return pattern
	}
	switch parts := numbered.FindStringSubmatch(segment); {
	case parts != nil:
		return regexp.QuoteMeta(parts[1]) + `\d+` + regexp.QuoteMeta(parts[2])
	case isMessageID(segment):
		return `[^/?]+(?:@|%40)[^/?]+`
	case isFolder && isPeriod(segment):
		return `[^/?]*\d{4}[^/?]*`
	case hashed.MatchString(segment):
		return `[^/?]{16,}`
	}
	return regexp.QuoteMeta(segment)
}

var (
	shortHash = regexp.MustCompile(`^[0-9a-f]{8,19}$`)
	scrambled = regexp.MustCompile(`^[\w-]*(?:\d[a-zA-Z]+\d|[a-z][A-Z]+[a-z]+[A-Z]|\d[a-z]*[A-Z]|[A-Z]\d+[a-zA-Z])[\w-]*$`)
)

// shortIDPattern returns a regex for an id that is a short hash, or "". Only its length is known to be that of the others.
func shortIDPattern(id string) string {
	const minBytes, maxBytes = 8, 19
	switch {
	case len(id) < minBytes || len(id) > maxBytes || !hasLetter(id):
	case shortHash.MatchString(id):
		return fmt.Sprintf(`[0-9a-f]{%d}`, len(id))
	case scrambled.MatchString(id):
		return fmt.Sprintf(`[\w-]{%d}`, len(id))
	}
	return ""
}

// NativeID returns what tells a message's URL from the others of its list: its
// own name, with its month where the numbers start anew in each.
func NativeID(address string) string {
	p := PlaceOf(address)
	var parts []string
	for _, segment := range p.rest {
		if isMessageID(segment) {
			return urls.Escape(strings.ReplaceAll(segment, "%40", "@"))
		} else if segment != "" && !routes.Has(segment) {
			parts = append(parts, strings.TrimSuffix(strings.TrimSuffix(segment, ".html"), ".htm"))
		}
	}
	listKey := p.listKey()
	for _, q := range p.query {
		if q.Name != listKey {
			parts = append(parts, q.String())
		}
	}
	return urls.Escape(strings.Join(parts, "/"))
}

// Plain returns a URL without its fragment, its session and the parameters that sort it.
func Plain(address string) string {
	address, _, _ = strings.Cut(urls.StripSession(address), "#")
	var drop []string
	for _, q := range urls.Params(address) {
		if urls.IsNoise(q.Name) && !listParams.HasFolded(q.Name) && !urls.HasNumber(q.Value) || strings.HasPrefix(q.Name, "utm_") {
			drop = append(drop, q.Name)
		}
	}
	return urls.Drop(address, drop)
}
