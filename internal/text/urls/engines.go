package urls

import "slices"

// A habit is a way of writing URLs that one engine, or a few, have. Parse knows
// these besides the words that many share. They define the ids of released
// tables, so none may change.
type habit int

const (
	slugAfterRoute habit = iota
	idAfterSlug
	postAfterID
	idAfterDot
	boardAndThread
	offsetAfterComma
	pagesAfterID
	noIDInSegment
	actionAfterID
	archiveDirectory
	pageAfterComma
	pageInFileName
	pageInShortSegment
	postInSegment
	postEndsSlug
	numberedCategory
	routeInParam
	idInShortParam
	idInOwnScript
	pageInPostParam
	offsetInValue
	plainView
	routingParam
)

// habits gives each habit the tokens that set it off, and an example with what
// Parse reads in it. TestHabits shows that each example needs its habit.
var habits = [...]struct {
	name           string
	tokens         []string
	example, reads string
}{
	slugAfterRoute:     {"Discourse: a slug follows, even one that spells a route", []string{"t"}, "/t/topic/700/3", "thread 700 at /t/topic/700, a jump"},
	idAfterSlug:        {"Discourse: the id follows the slug", []string{"t", "d", "T", "D"}, "/t/oil/700", "thread 700 at /t/oil/700"},
	postAfterID:        {"Discourse, Flarum: a post's number follows the id", []string{"t", "d", "T", "D"}, "/d/7-oil/12", "thread 7 at /d/7-oil, a jump"},
	idAfterDot:         {"XenForo: the id ends the slug", []string{"."}, "/threads/oil.7/", "thread 7 at /threads/oil.7/"},
	boardAndThread:     {"Phorum: board, thread and post form a list", []string{","}, "/read.php?2,7,99", "thread 2,7 at /read.php?2,7, a jump"},
	offsetAfterComma:   {"SMF: an offset follows the id in a file name", []string{","}, "/index.php/topic,7.30.html", "thread 7 at /index.php/topic,7.0.html, offset 30"},
	pagesAfterID:       {"Discuz: the thread's page and its board's follow the id", []string{"thread"}, "/thread-70-2-3.html", "thread 70 at /thread-70-1-1.html, page 2"},
	noIDInSegment:      {"Flarum, Discourse: these routes are never joined to an id", []string{"d", "c"}, "/oil-d7.html", "unknown /oil-d7.html at /oil-d7.html"},
	actionAfterID:      {"Redmine and other Rails sites: an action stands where a slug would", []string{"edit", "reply", "quote", "delete"}, "/topics/7/edit", "thread 7/edit at /topics/7/edit"},
	archiveDirectory:   {"MyBB, vBulletin: a plain copy has a directory of its own", []string{"archive"}, "/archive/index.php?thread-7.html", "thread 7 at /archive/index.php?thread-7.html, an echo"},
	pageAfterComma:     {"Phorum: the page ends the list", []string{",page="}, "/read.php?2,7,page=2", "thread 2,7 at /read.php?2,7, page 2"},
	pageInFileName:     {"vBSEO: a later page is a numbered index file", []string{"index"}, "/f2/oil-7/index2.html", "unknown /f2/oil-7 at /f2/oil-7/, page 2"},
	pageInShortSegment: {"Vanilla: one letter labels the page", []string{"p"}, "/discussion/7/oil/p2", "thread 7 at /discussion/7/oil, page 2"},
	postInSegment:      {"XenForo: a post follows the thread", []string{"post"}, "/threads/oil.7/post-99", "thread 7 at /threads/oil.7/, a jump"},
	postEndsSlug:       {"vBSEO: a post's id ends the file name", []string{"post"}, "/bikes/oil-post99.html", "unknown /bikes/oil-post99.html at /bikes/oil-post99.html, a jump"},
	numberedCategory:   {"Discourse: a board's id follows its slugs", []string{"c"}, "/c/bikes/5", "board /c/bikes/5 at /c/bikes/5"},
	routeInParam:       {"Vanilla, Drupal, Question2Answer, Yii: a parameter holds the path", []string{"p", "q", "qa", "r"}, "/index.php?p=/discussion/7/oil", "thread 7 at /index.php?p=/discussion/7/oil"},
	idInShortParam:     {"Moodle: a thread's script takes its id in one letter", []string{"d"}, "/discuss.php?d=7", "thread 7 at /discuss.php?d=7"},
	idInOwnScript:      {"YaBB: a script of the engine's name takes the id", []string{"num"}, "/YaBB.pl?num=7", "unknown YaBB.pl&num=7 at /YaBB.pl?num=7"},
	pageInPostParam:    {"FluxBB, PunBB: beside id, the usual name of a post is the page", []string{"p"}, "/viewtopic.php?id=7&p=2", "thread 7 at /viewtopic.php?id=7, page 2"},
	offsetInValue:      {"SMF, YaBB: an offset or a post follows the id in a value", []string{".", "/"}, "/index.php?topic=7.15", "thread 7 at /index.php?topic=7.0, offset 15"},
	plainView:          {"vBulletin, MyBB: the usual view has a name", []string{"linear", "flat"}, "/showthread.php?t=7&mode=linear", "thread 7 at /showthread.php?t=7"},
	routingParam:       {"SMF, Invision: with an action, the front script shows no thread", []string{"action", "act"}, "/index.php?action=post;topic=7.0", "unknown action=post&topic=7 at /index.php?action=post;topic=7.0"},
}

// has reports whether a token sets the habit off.
func (h habit) has(token string) bool { return slices.Contains(habits[h].tokens, token) }

// at reports whether the byte at a place in a text does.
func (h habit) at(text string, i int) bool { return 0 <= i && i < len(text) && h.has(text[i:i+1]) }
