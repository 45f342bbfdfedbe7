package score

import "slices"

// entryRounds is into how many rounds a forum's starting pages are dealt. The
// SD of a forum's figures is that between the rounds.
const entryRounds = 5

func (m *crawlMap) scoreEntries(s *sheet, trials []EntryTrial) {
	if len(m.entries) == 0 {
		return // nothing says which answer is right
	}
	var methods []string
	for _, trial := range trials {
		if !slices.Contains(methods, trial.Method) {
			methods = append(methods, trial.Method)
		}
	}
	for _, method := range methods {
		s.about(TaskEntry, method)
		m.scoreTrials(s, slices.DeleteFunc(slices.Clone(trials), func(t EntryTrial) bool { return t.Method != method }))
	}
}

func (m *crawlMap) scoreTrials(s *sheet, trials []EntryTrial) {
	var all tally
	var rounds [entryRounds]tally
	fetches := 0
	for i, trial := range trials {
		fetches += trial.Fetches
		for _, t := range []*tally{&all, &rounds[i%entryRounds]} {
			t.check(m.entries[urlKey(trial.Found)])
			if trial.Found != "" {
				t.found++
			}
		}
	}
	var precision, recall spread
	for _, round := range rounds {
		if round.found > 0 {
			precision.add(float64(round.right) / float64(round.found))
		}
		if round.labelled > 0 {
			recall.add(float64(round.right) / float64(round.labelled))
		}
	}
	s.share(Precision, all.right, all.found)
	s.deviation(Precision, precision)
	s.share(Recall, all.right, all.labelled)
	s.deviation(Recall, recall)
	s.count(Starts, len(trials))
	s.share(FetchesPerTry, fetches, len(trials))
}
