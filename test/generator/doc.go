// Package generator tests what internal/generator emits: against golden files,
// against controller-gen, and on a real API server.
//
// Each archive in testdata is one small provider. Its comment names the behaviour
// that it pins, and its files under want/ are the output to expect. To add one,
// list its name there; to refresh them all, run go test -run TestGolden -update.
package generator
