package urls

import (
	"slices"
	"strings"
)

var (
	// A part of an address names a forum if it holds one of forumStems, or is one of forumWords.
	forumStems = []string{"forum", "foorum", "phpbb", "vbulletin", "xenforo", "messageboard", "форум", "%d1%84%d0%be%d1%80%d1%83%d0%bc"}
	forumWords = []string{"foro", "foros", "board", "boards", "community", "communities", "comunidad", "comunidade", "communaute", "discuss", "discussion",
		"discussions", "discourse", "bbs", "talk", "answers", "ask", "diskuse", "diskussion", "dyskusje", "smf", "ubb", "vb", "bb", "mybb", "foren"}
	threadWords = []string{"thread", "topic", "showpost", "showflat", "discussion", "question", "thema", "tema", "temat", "sujet", "konu", "hilo", "frage", "comments", "t", "d"}
)

// MentionsForum passes over the parts with many hyphens, which are titles and may hold any word.
func MentionsForum(address string) bool {
	for part := range strings.FieldsFuncSeq(strings.ToLower(address), func(r rune) bool { return strings.ContainsRune("/.?&=;", r) }) {
		if strings.Count(part, "-") > 2 {
			continue
		}
		for word := range strings.FieldsFuncSeq(part, func(r rune) bool { return r == '-' || r == '_' }) {
			if slices.Contains(forumWords, strings.TrimRight(word, "0123456789")) ||
				slices.ContainsFunc(forumStems, func(stem string) bool { return strings.Contains(word, stem) }) {
				return true
			}
		}
	}
	return false
}

// MentionsThread reports a path with a word for a thread and, after it, something that names one.
func MentionsThread(path string) bool {
	parts := strings.FieldsFunc(strings.ToLower(path), func(r rune) bool { return strings.ContainsRune("/.?&=;,", r) })
	for i, part := range parts {
		name, rest, _ := strings.Cut(strings.ReplaceAll(part, "_", "-"), "-")
		word := strings.TrimRight(name, "0123456789")
		numbered := word != name || strings.ContainsAny(rest[:min(len(rest), 2)], "0123456789")
		word = strings.TrimPrefix(strings.TrimPrefix(word, "view"), "show")
		for _, known := range threadWords {
			if (word == known || len(known) > 1 && word == known+"s") && (numbered || rest == "" && i+1 < len(parts)) {
				return true
			}
		}
	}
	return false
}

// HintsAtForum is a quick look at a link, as written, for the commonest words of forums.
func HintsAtForum(href string) bool {
	return strings.Contains(href, "forum") || strings.Contains(href, "board") || strings.Contains(href, "thread")
}
