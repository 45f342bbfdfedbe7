// Package fit learns a model of each forum on a site from a sample of its
// pages, with no labels: the URL rules and regexes here, and the wrappers for
// posts through package post. It does no I/O and starts no goroutines.
package fit
