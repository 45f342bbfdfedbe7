package job

// The names of the manifest's counts. Package merge adds those of the
// duplicates that it drops. docs/tables.md shows how they add up.
const (
	countInputs           = "inputs"
	countInputsIgnored    = "inputs_ignored"
	countInputsUnreadable = "inputs_unreadable"
	countFetchesFailed    = "fetches_failed"
	countRecordsDamaged   = "records_damaged"

	countResponses          = "responses"
	countResponsesOtherSite = "responses_on_other_sites"
	countResponsesNotHTML   = "responses_not_html"
	countResponsesNotOK     = "responses_not_ok"

	countPages           = "pages"
	countPagesTruncated  = "pages_truncated"
	countPagesPassed     = "pages_passed_gate"
	countPagesDismissed  = "pages_on_dismissed_sites"
	countPagesNoForum    = "pages_on_sites_without_forum"
	countPagesOnForums   = "pages_on_forum_sites"
	countPagesNeedScript = "pages_need_javascript"

	countSites         = "sites"
	countSitesExamined = "sites_examined"
	countForumSites    = "sites_with_forum"

	// countSuffixWithheld follows the name of a table that lost rows to --pseudonymize.
	countSuffixWithheld = "_withheld"
)

func addCounts(sum, more map[string]int64) {
	for name, n := range more {
		sum[name] += n
	}
}
