package table

import "time"

// When words a timestamp for people, no more exactly than its precision allows.
// Where that is unknown, as in folders of the first release, it gives the day.
func When(micros int64, precision string) string {
	layout := time.DateOnly
	switch precision {
	case "year":
		layout = "2006"
	case "month":
		layout = "2006-01"
	case "week":
		layout = "around 2006-01-02"
	case "hour":
		layout = "2006-01-02, around 15:00"
	case "minute", "second":
		layout = "2006-01-02 15:04"
	}
	return Time(micros).Format(layout)
}

// Day is like When, but leaves out the time of day.
func Day(micros int64, precision string) string {
	if precision == "hour" || precision == "minute" || precision == "second" {
		precision = "day"
	}
	return When(micros, precision)
}
