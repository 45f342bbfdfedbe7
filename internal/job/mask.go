package job

import "github.com/threadmill/threadmill/internal/output/mask"

// masked puts the filter of --mask in front of emit, if the job has that option.
func (j *job) masked(emit func(row any) error) func(row any) error {
	if !j.Mask {
		return emit
	}
	return mask.Filter(emit)
}
