package export

import "slices"

// An answer equals a row of the view qa in load.sql.
type answer struct {
	ThreadID   string `parquet:"thread_id"`
	PostID     string `parquet:"post_id"`
	Site       string `parquet:"site"`
	URL        string `parquet:"url,optional"`
	Title      string `parquet:"title,optional"`
	Question   string `parquet:"question,optional"`
	Answer     string `parquet:"answer,optional"`
	Score      *int64 `parquet:"score"`
	IsAccepted *bool  `parquet:"is_accepted"`
	Lang       string `parquet:"lang,optional"`
	License    string `parquet:"license,optional"`
}

func (s *Selection) answers(yield func(answer, error) bool) {
	for t, err := range s.capturedThreads {
		if err != nil {
			yield(answer{}, err)
			return
		}
		question, answers := answersIn(t)
		for _, p := range answers {
			if !yield(answer{t.ThreadID, p.PostID, t.Site, t.URL, t.Title, question.Markdown, p.Markdown, p.Score, p.IsAccepted, t.Lang, t.License}, nil) {
				return
			}
		}
	}
}

// answersIn leaves the question empty where it was not captured.
func answersIn(t capturedThread) (question post, answers []post) {
	onQASite, replies := t.forum.Kind == "qa", t.posts
	if !onQASite && !slices.ContainsFunc(replies, func(p post) bool { return isTrue(p.IsAccepted) }) {
		return question, nil
	}
	if opens := replies[0].IsOpening; opens == nil || *opens {
		question, replies = replies[0], replies[1:]
	}
	// On a Q&A site, comments on the question cannot be accepted, or stand before the answers.
	beforeAnswers := false
	for _, p := range slices.Backward(replies) {
		// An answer that quotes another is no comment on it.
		standsAlone := p.ReplyTo == "" || onQASite && len(p.Quotes) > 0
		isComment := beforeAnswers || onQASite && p.IsAccepted == nil && question.IsAccepted != nil
		if isTrue(p.IsAccepted) || standsAlone || p.ReplyTo == question.PostID && !isComment {
			answers = append(answers, p)
		}
		beforeAnswers = beforeAnswers || onQASite && standsAlone
	}
	slices.Reverse(answers)
	return question, answers
}
