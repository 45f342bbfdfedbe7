package version

import (
	"runtime/debug"
	"testing"
)

func TestVersionIsThreadmillsOwn(t *testing.T) {
	host := debug.Module{Path: "example.org/host", Version: "v9.0.0"}
	for want, info := range map[string]*debug.BuildInfo{
		"v1.2.0": {Main: debug.Module{Path: module, Version: "v1.2.0"}},
		"v1.1.0": {Main: host, Deps: []*debug.Module{{Path: module, Version: "v1.1.0"}}},
		"devel":  {Main: debug.Module{Path: module, Version: "(devel)"}},
	} {
		if got := of(info); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
