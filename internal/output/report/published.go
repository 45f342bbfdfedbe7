package report

// Published is a figure that its authors measured on their own sites.
type Published struct {
	Source string `json:"source"`
	Task   string `json:"task"`
	// Figures is worded as the source gives them.
	Figures string `json:"figures"`
}

var published = []Published{
	{"Shah and Pandi", "Crawling, two forums", "coverage 98.96%, effectiveness 98.32%"},
	{"Shah and Pandi", "Entry discovery", "precision 98.03% (SD 0.99), recall 96.02% (SD 0.51)"},
	{"FoCUS (Jiang et al., 2013)", "Entry discovery", "precision 98.08% (SD 0.85), recall 95.81% (SD 0.59)"},
	{"URL keyword baseline", "Entry discovery", "precision 76.38% (SD 1.74), recall 76.38% (SD 1.74)"},
	{"FoCUS (Jiang et al., 2013)", "Index pages, 160 forums", "precision 97%, recall 96%"},
	{"FoCUS (Jiang et al., 2013)", "Thread pages, 160 forums", "precision 98%, recall 97%"},
	{"BFC (Guo et al., 2006)", "Crawling", "precision up to 90%"},
	{"iRobot (Cai et al., 2008)", "Crawling", "at most 500 sampled pages; keeps about 95% of page relations"},
}
