package job

import (
	"fmt"
	"html"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"text/template"
	"time"

	"golang.org/x/tools/txtar"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/measure/synth"
	"github.com/threadmill/threadmill/internal/measure/truth"
)

// Each template in testdata/mail is an archiver: it turns the same mailing lists
// into a txtar file of pages, each named by its path, its type and any flags.

type mailingList struct {
	Name            string
	Messages, Roots []*mailMessage
	Months          []*mailMonth
}

type mailMonth struct {
	At time.Time
	// Tops are the messages that answer none of the month.
	Messages, Tops []*mailMessage
}

type mailMessage struct {
	List, ID, Name, Address, Topic string
	At                             time.Time
	Number, InMonth                int
	Lines                          []string
	// Above and Below are Parent and Replies within the month, and Before is the message before it there.
	Parent, Above, Before *mailMessage
	Replies, Below        []*mailMessage

	text, quote, signature string
}

func (m *mailMessage) Subject() string {
	if m.Parent != nil {
		return "Re: [" + m.List + "] " + m.Topic
	}
	return "[" + m.List + "] " + m.Topic
}

func (m *mailMessage) Date() string {
	return m.At.In(time.FixedZone("", -5*3600)).Format(time.RFC1123Z)
}

// Line returns the message's ancestors and itself, and Branch those within its month.
func (m *mailMessage) Line() []*mailMessage {
	if m == nil {
		return nil
	}
	return append(m.Parent.Line(), m)
}

func (m *mailMessage) Branch() []*mailMessage {
	return slices.DeleteFunc(m.Line(), func(other *mailMessage) bool { return other.At.Month() != m.At.Month() })
}

func (m *mailMessage) Depth() int { return len(m.Branch()) - 1 }

// newList has threads of several shapes, of which some cross the end of a month.
func newList(name string, random *rand.Rand) *mailingList {
	vocabulary := strings.Fields("hive frame queen smoke comb nectar brood swarm drone mite winter sugar feeder colony spring honey pollen larva veil lid")
	phrase := func(size int) string {
		words := make([]string, size)
		for i := range words {
			words[i] = vocabulary[random.IntN(len(vocabulary))]
		}
		return "The " + strings.Join(words, " ")
	}
	list := &mailingList{Name: name}
	for i, parents := range [][]int{{0, 1, 2, 3, 4, 5, 2}, {}, {0, 0, 1}, {0, 1, 1, 0}, {0}, {0, 1, 2}, {0, 0}} {
		at, topic := time.Date(2021, time.January, 8+11*i, 9, i, 0, 0, time.UTC), phrase(3)
		var thread []*mailMessage
		for _, parent := range append([]int{-1}, parents...) {
			sender := [][2]string{{"Ann Lee", "ann"}, {"Bjørn Ås", "bjorn"}, {"Cy O'Neil", "cy.oneil"}, {"dee", "dee"}, {"山田 太郎", "taro"}}[random.IntN(5)]
			m := &mailMessage{List: name, Name: sender[0], Address: sender[1] + "@one.example", Topic: topic, At: at, ID: fmt.Sprintf("%d.%s@one.example", at.Unix(), name)}
			if parent >= 0 {
				m.Parent = thread[parent]
				m.Parent.Replies = append(m.Parent.Replies, m)
			}
			m.write(phrase(9)+".\n"+phrase(7)+".", random.IntN(6))
			thread, at = append(thread, m), at.Add(19*time.Hour+7*time.Minute)
		}
		list.Messages, list.Roots = append(list.Messages, thread...), append(list.Roots, thread[0])
	}
	list.sortIntoMonths()
	return list
}

func (m *mailMessage) write(text string, manner int) {
	if manner%2 == 0 {
		text += "\n\nSee https://bees.example/a_b for *more*.\n\nCheers,\n" + m.Name
	}
	body := text
	if m.text = text; m.Parent != nil && manner < 4 {
		m.quote, _, _ = strings.Cut(m.Parent.text, "\n\n")
		quote := "On " + m.Parent.Date() + ", " + m.Parent.Name + " wrote:\n> " + strings.ReplaceAll(m.quote, "\n", "\n> ")
		body = []string{quote + "\n\n" + text, text + "\n\n" + quote}[manner/2]
	}
	if m.Name == "Ann Lee" {
		m.signature = "Ann Lee\nKeeper of bees"
		body += "\n\n-- \n" + m.signature
	}
	if m.List == "bees" {
		body += "\n______________________________\nbees mailing list\nhttps://lists.example/listinfo/bees"
	}
	m.Lines = strings.Split(body, "\n")
}

func (l *mailingList) sortIntoMonths() {
	slices.SortFunc(l.Messages, func(a, b *mailMessage) int { return a.At.Compare(b.At) })
	month := new(mailMonth)
	for i, m := range l.Messages {
		if i == 0 || m.At.Month() != month.At.Month() {
			month = &mailMonth{At: m.At}
			l.Months = append(l.Months, month)
		} else {
			m.Before = l.Messages[i-1]
		}
		if m.Parent != nil && m.Parent.At.Month() == m.At.Month() {
			m.Above, m.Parent.Below = m.Parent, append(m.Parent.Below, m)
		} else {
			month.Tops = append(month.Tops, m)
		}
		m.Number, m.InMonth, month.Messages = i+1, len(month.Messages), append(month.Messages, m)
	}
}

var (
	webAddress    = regexp.MustCompile(`https://\S+`)
	archiverFuncs = template.FuncMap{
		"replace": strings.ReplaceAll,
		"min":     func(a, b int) int { return min(a, b) },
		"list":    func(items ...any) []any { return items },
		"quoted":  func(line string) bool { return strings.HasPrefix(line, ">") },
		"linked": func(line string) string {
			return webAddress.ReplaceAllString(html.EscapeString(line), `<a href="$0">$0</a>`)
		},
	}
)

// A mailArchive is what one archiver makes of the lists.
type mailArchive struct {
	pages []synth.Page
	// messages are those of the lists that it shows, by their texts.
	messages map[string]*mailMessage
	// flags has "unlinked" if it shows no parents, and "needs-site" if one page cannot tell its text.
	flags map[string]bool
	// spare has the URLs of the indexes that a crawl does not need.
	spare []string
}

func archiveOf(t *testing.T, path string) mailArchive {
	random := rand.New(rand.NewPCG(1, 2))
	lists := []*mailingList{newList("bees", random), newList("wax", random)}
	var text strings.Builder
	if err := template.Must(template.New(filepath.Base(path)).Funcs(archiverFuncs).ParseFiles(path)).Execute(&text, lists); err != nil {
		t.Fatal(err)
	}
	a := mailArchive{messages: map[string]*mailMessage{}, flags: map[string]bool{}}
	for _, file := range txtar.Parse([]byte(text.String())).Files {
		name := strings.Fields(file.Name)
		a.pages = append(a.pages, synth.Page{
			URL: "http://archive.example" + name[0], Status: 200, HTML: string(file.Data),
			CapturedAt: time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC), Label: truth.Label{Type: forum.PageType(name[1])},
		})
		for _, flag := range name[2:] {
			if a.flags[flag] = true; flag == "spare" {
				a.spare = append(a.spare, a.pages[len(a.pages)-1].URL)
			}
		}
	}
	for _, list := range lists {
		if strings.Contains(text.String(), list.Roots[0].Subject()) {
			for _, m := range list.Messages {
				a.messages[m.text] = m
			}
		}
	}
	return a
}
