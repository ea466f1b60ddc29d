package conformance

import (
	"fmt"
	"strings"

	"github.com/jetway-io/jetway/internal/tool/dev"
)

// needsValues returns the fields of an example that a person has yet to fill in, or nil.
func needsValues(e dev.Example) (paths []string) {
	for path := range strings.SplitSeq(e.GetAnnotations()[annotationNeedsValues], ",") {
		if path = strings.TrimSpace(path); path != "" {
			paths = append(paths, path)
		}
	}
	return paths
}

func needsPerson(paths []string) string {
	return "needs a person's value for " + strings.Join(paths, ", ")
}

// haltUnfinished keeps made-up values from the outside system. A file is one example, so
// its other resources would wait in vain, or be created for nothing.
func haltUnfinished(cases []*testCase) {
	unfinished := map[string]*testCase{}
	for _, c := range cases {
		if c != nil && c.needs != nil {
			c.halted, unfinished[c.File] = "it "+needsPerson(c.needs), c
		}
	}
	for _, c := range cases {
		if c != nil && c.halted == "" && unfinished[c.File] != nil {
			c.halted = fmt.Sprintf("%s in the same file %s", describe(unfinished[c.File]), needsPerson(unfinished[c.File].needs))
		}
	}
}
