package detect

// These weights were set by hand on the development part of the evaluation sets.

// Which column holds the posts' dates? Each date adds these to its column's score.
const (
	dateBase        = 1.0   // any date may be a post's
	dateWithTime    = 0.5   // dates of joining rarely have a time of day
	dateWithoutDay  = -0.6  // "Mar 2009" is how dates of joining are shown
	dateInAttribute = 0.2   // software gives machines the date that matters
	dateLabelled    = 1.0   // a label or microdata says "posted"
	dateUnseen      = -0.25 // a date only in metadata may be that of an edit
	dateLinksToPost = 0.1   // a post's date is often its permalink
	dateInProse     = -0.4  // amid many words, it is one that the author mentions
	dateRepeated    = -0.2  // a date of joining comes again with its user
	dateOutOfOrder  = -0.15 // posts mostly run from old to new
	dateOfRemark    = -0.8  // it dates a comment on the post
	dateOwnShare    = 0.5   // of its own score, which ranks a column within its kind
)

// Which column holds the authors' names? A column scores the mean of its names, and then as a whole.
const (
	nameLinksToProfile    = 3.0   // the surest sign
	nameLinksToOwnPage    = 2.0   // its link spells it, or is an avatar's too: a profile by another word
	nameLinksElsewhere    = 0.3   // names are links more often than other short texts are
	nameLinksToFragment   = -2.0  // that is a post's number or subject
	nameBesideLink        = -0.3  // the link itself is the better column
	nameEmphasised        = 0.4   // names are set in bold, or as small headings
	nameInControl         = -1.5  // buttons and times hold no names
	nameIntroduced        = 1.0   // "by" or "wrote" stands with it
	nameBeforeDate        = 2.5   // an imageboard's byline runs: subject, name, date, number
	nameOfSomeoneElse     = -5.0  // an editor, a commenter or a last poster has all other signs of an author
	nameMentioned         = -2.5  // "@ann" more often addresses a user than signs a post
	nameWithoutLetters    = -3.0  // a count or a post's number
	nameExtraWord         = -0.4  // for each word past two: titles are longer than names
	nameLikeDetail        = -2.5  // a count with its unit, or a label with its value
	nameOfOneLetter       = -1.5  // the initial that stands in for an avatar
	nameAfterInitial      = -1.5  // such an initial, and then a status or the name again
	nameLikeLabel         = -1.5  // a word for a rank, a button or a detail
	nameClassAuthor       = 2.0   // class names call it the author
	nameClassAuthorInside = 1.5   // they call its first child so
	nameClassPerson       = 1.0   // "user" and "name" also mark other details
	nameClassDetail       = -1.5  // they call it a rank, a count, a button or an avatar
	nameClassApart        = -3.0  // it is hidden, in a menu or in a signature
	nameClassFading       = 0.7   // what is left of a class's weight for each box further out
	nameClassReach        = 0.3   // classes faded below this, past four boxes, are the record's
	nameClassDetailReach  = 0.6   // a detail's box lies close around its text
	namesVary             = 0.8   // a label never changes
	namesAllDiffer        = 0.6   // times the share of distinct names: ranks vary too, but less
	namesConstant         = -0.5  // for each record, if all have one text
	namesConstantFloor    = -2.5  // one author may write a whole thread, so a profile link still wins
	namesOfRanks          = -5.0  // a rank may be a link among the members' pages too
	namesEarly            = 0.5   // of the short texts in a record, the name tends to come first
	namesFarFromDate      = -0.01 // for each node between them: a byline keeps together
	namesFarFloor         = -2.0  // some layouts put the whole text between the two
)

// Which column holds the posts' text? These multiply the score of its prose.
const (
	bodyNamed          = 2.0 // class names call it a post's text
	bodyNamedVaguely   = 1.3 // they call it a post, or content
	bodyNamedOtherwise = 0.5 // they call it a heading, a control or a detail
	bodyInHeading      = 0.3 // a subject may be longer than a short post
	bodyUnderRule      = 0.2 // a rule marks a signature
	bodyInPanel        = 0.1 // the author's details may outweigh short posts
	bodyPastLongPost   = 0.1 // of text beyond longPost, so that one long cell does not decide
	bodyMedia          = 0.5 // of a short line: what a picture counts for in a post without words
	bodyEarlierRival   = 0.6 // of the best score lets a like box before it win, since signatures come last
)
