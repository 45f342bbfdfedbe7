//go:build !amd64 || purego

package inflate

var fastLoop = portableLoop
