package export

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"math"
	"reflect"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/threadmill/threadmill/internal/disk/store"
	"github.com/threadmill/threadmill/internal/output/table"
)

// The rows of a ConvoKit corpus. They carry parquet tags, so that they are
// written as the tables are.
type (
	utterance struct {
		ID             string        `parquet:"id"`
		ConversationID string        `parquet:"conversation_id"`
		Text           string        `parquet:"text"`
		Speaker        string        `parquet:"speaker"`
		Meta           utteranceMeta `parquet:"meta"`
		ReplyTo        string        `parquet:"reply-to,optional"`
		Timestamp      int64         `parquet:"timestamp"`
		Vectors        []string      `parquet:"vectors"`
	}
	utteranceMeta struct {
		Position         int32         `parquet:"position"`
		URL              string        `parquet:"url"`
		ReplyIsKnown     bool          `parquet:"reply_is_known"`
		TimestampIsKnown bool          `parquet:"timestamp_is_known"`
		TimestampIsUTC   *bool         `parquet:"timestamp_is_utc"`
		Quotes           []table.Quote `parquet:"quotes"`
		Confidence       float64       `parquet:"confidence"`
	}
	speakerMeta struct {
		Site string `parquet:"site"`
		Name string `parquet:"name,optional"`
	}
	conversationMeta struct {
		ThreadID   string `parquet:"thread_id"`
		Site       string `parquet:"site"`
		Board      string `parquet:"board,optional"`
		Title      string `parquet:"title,optional"`
		URL        string `parquet:"url,optional"`
		Lang       string `parquet:"lang,optional"`
		HasOpening bool   `parquet:"has_opening"`
		Complete   *bool  `parquet:"complete"`
	}
)

// A jsonFile is one file of the corpus.
type jsonFile struct {
	jsonBuffer
	file    store.Writer
	w       *bufio.Writer
	entries int
}

// entry adds a speaker or a conversation to the object that the file holds.
func (f *jsonFile) entry(id string, columns []column, meta any) {
	f.comma(f.entries)
	f.entries++
	f.WriteByte('\n')
	f.scalar(id)
	f.WriteString(`:{"meta":`)
	f.object(columns, reflect.ValueOf(meta))
	f.WriteString(`,"vectors":[]}`)
}

// drain writes ASCII, as ConvoKit opens its files in the locale's encoding.
func (f *jsonFile) drain() (err error) {
	defer f.Reset()
	var units [2]uint16
	for _, r := range f.String() {
		if r < utf8.RuneSelf {
			err = f.w.WriteByte(byte(r)) // the writer repeats its first error
			continue
		}
		for _, unit := range utf16.AppendRune(units[:0], r) {
			_, err = fmt.Fprintf(f.w, `\u%04x`, unit)
		}
	}
	return err
}

type corpus struct {
	utterances, speakers, conversations, meta, index jsonFile

	utteranceColumns, speakerColumns, conversationColumns []column

	site    string
	authors map[string]bool // of site
}

// ConvoKit writes the posts as a ConvoKit corpus in the
// folder out, and returns the number of utterances.
func (s *Selection) ConvoKit(ctx context.Context, out store.Folder) (utterances int64, err error) {
	c := &corpus{
		utteranceColumns:    columnsOf(reflect.TypeFor[utterance]()),
		speakerColumns:      columnsOf(reflect.TypeFor[speakerMeta]()),
		conversationColumns: columnsOf(reflect.TypeFor[conversationMeta]()),
	}
	files := []*jsonFile{&c.utterances, &c.speakers, &c.conversations, &c.meta, &c.index}
	for i, name := range []string{"utterances.jsonl", "speakers.json", "conversations.json", "corpus.json", "index.json"} {
		if files[i].file, err = out.Create(name); err != nil {
			return 0, err
		}
		defer files[i].file.Abort()
		files[i].w = bufio.NewWriter(files[i].file)
	}
	c.speakers.WriteString("{")
	c.conversations.WriteString("{")
	for thread, err := range s.capturedThreads {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return 0, err
		}
		c.add(thread)
		if err := cmp.Or(c.utterances.drain(), c.speakers.drain(), c.conversations.drain()); err != nil {
			return 0, err
		}
		utterances += int64(len(thread.posts))
	}
	c.finish()
	for _, f := range files {
		if err := cmp.Or(f.drain(), f.w.Flush()); err != nil {
			return 0, err
		}
		if err := f.file.Commit(); err != nil {
			return 0, err
		}
	}
	return utterances, nil
}

// add writes one thread. ConvoKit names a conversation by its first utterance
// and needs a tree, so a post that answers no known earlier post hangs from the first.
func (c *corpus) add(t capturedThread) {
	if t.Site != c.site {
		c.site, c.authors = t.Site, map[string]bool{}
	}
	root := t.posts[0].PostID
	c.conversations.entry(root, c.conversationColumns,
		conversationMeta{t.ThreadID, t.Site, t.board, t.Title, t.URL, t.Lang, t.HasOpening, t.Complete})
	earlier := map[string]bool{}
	stamps := timestamps(t.posts)
	for i, p := range t.posts {
		u := utterance{
			Timestamp: stamps[i],
			ID:        p.PostID, ConversationID: root, Text: p.Text, Speaker: p.Author + "@" + t.Site,
			Meta: utteranceMeta{p.Position, cmp.Or(p.Permalink, p.PageURL), earlier[p.ReplyTo], p.PostedAt != nil, p.PostedAtIsUTC, p.Quotes, p.Confidence},
		}
		if u.Meta.ReplyIsKnown {
			u.ReplyTo = p.ReplyTo
		} else if p.PostID != root {
			u.ReplyTo = root
		}
		if !c.authors[p.Author] {
			c.speakers.entry(u.Speaker, c.speakerColumns, speakerMeta{t.Site, p.Author})
		}
		earlier[p.PostID], c.authors[p.Author] = true, true
		c.utterances.object(c.utteranceColumns, reflect.ValueOf(u))
		c.utterances.WriteByte('\n')
	}
}

// timestamps gives each post a time, since ConvoKit sorts by it. An undated post
// comes a second after the one before it, unless that passes the next dated one.
// Before the first date they count back from it, and with no date at all from 0 up.
func timestamps(posts []post) []int64 {
	stamps := make([]int64, len(posts))
	undated := 0 // the first of those that have no stamp yet
	for i := 0; i <= len(posts); i++ {
		next := int64(math.MaxInt64)
		if i < len(posts) && posts[i].PostedAt == nil {
			continue
		} else if i < len(posts) {
			next = table.Time(*posts[i].PostedAt).Unix()
			stamps[i] = next
		}
		for k := undated; k < i; k++ {
			switch {
			case undated > 0:
				stamps[k] = max(min(stamps[k-1]+1, next), stamps[k-1])
			case i < len(posts):
				stamps[k] = next - int64(i-k)
			default:
				stamps[k] = int64(k)
			}
		}
		undated = i + 1
	}
	return stamps
}

func (c *corpus) finish() {
	c.speakers.WriteString("\n}\n")
	c.conversations.WriteString("\n}\n")
	c.meta.WriteString(`{"source":"threadmill"}` + "\n")
	c.index.scalar(map[string]any{
		"utterances-index":    pythonTypes(columnsOf(reflect.TypeFor[utteranceMeta]())),
		"speakers-index":      pythonTypes(c.speakerColumns),
		"conversations-index": pythonTypes(c.conversationColumns),
		"overall-index":       map[string][]string{"source": {"<class 'str'>"}},
		"version":             1,
		"vectors":             []string{},
	})
	c.index.WriteByte('\n')
}

// pythonTypes describes metadata as index.json does.
func pythonTypes(columns []column) map[string][]string {
	names := map[reflect.Kind]string{
		reflect.String: "str", reflect.Bool: "bool", reflect.Int32: "int", reflect.Float64: "float", reflect.Slice: "list",
	}
	types := map[string][]string{}
	for _, c := range columns {
		types[c.name] = []string{"<class '" + names[c.goType.Kind()] + "'>"}
	}
	return types
}
