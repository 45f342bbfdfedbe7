// Package version names the running release of Threadmill.
package version

import "runtime/debug"

const module = "github.com/threadmill/threadmill"

// String returns the module's version as the Go toolchain recorded it, which
// for a build from a clone names the commit. It is "devel" if none is recorded.
func String() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return of(info)
	}
	return "devel"
}

func of(info *debug.BuildInfo) string {
	for _, m := range append(info.Deps, &info.Main) {
		if m.Path == module && m.Version != "" && m.Version != "(devel)" {
			return m.Version
		}
	}
	return "devel"
}
