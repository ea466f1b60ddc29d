// Package check holds the assertions that all tests share.
package check

import "github.com/google/go-cmp/cmp"

// Must ends the test if err is not nil.
func Must(t interface {
	Helper()
	Fatalf(format string, args ...any)
}, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// Equal fails the test, which goes on, if the values differ.
func Equal[V any](t interface {
	Helper()
	Errorf(format string, args ...any)
}, what string, got, want V) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}
