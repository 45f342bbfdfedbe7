package job

import (
	"context"
	"os"

	"github.com/threadmill/threadmill/internal/scan/input"
)

// Preview runs one site of inputs that are already open into a temporary folder,
// and shows that to read. models is as in Options.
func Preview(ctx context.Context, inputs *input.Set, site, models string, read func(dir string) error) error {
	dir, err := os.MkdirTemp("", "threadmill-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	spec := input.Spec{Sites: []string{site}}
	for _, source := range inputs.Sources {
		spec.Args = append(spec.Args, source.Name)
	}
	if _, err := Run(ctx, Options{Out: dir, Input: spec, Models: models, opened: inputs}); err != nil {
		return err
	}
	return read(dir)
}
