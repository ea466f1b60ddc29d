package project_test

import (
	"strings"
	"testing"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/tool/project"
)

func TestInitKeepsTheRegistryThatItIsGiven(t *testing.T) {
	const short, terraform, openTofu = "example/toy", "registry.terraform.io/example/toy", "registry.opentofu.org/example/toy"
	for purpose, c := range map[string]struct{ first, second, note, refusal string }{
		"the same again":                          {first: terraform, second: terraform},
		"no host leaves the file's":               {first: openTofu, second: short},
		"a host that the file lacks is noted":     {first: short, second: terraform, note: "set terraform.source to " + terraform},
		"another host than the file's is refused": {first: terraform, second: openTofu, refusal: "its terraform.source differs from --source"},
	} {
		t.Run(purpose, func(t *testing.T) {
			enter(t, files{"go.mod": elsewhere})
			opts := initOptions(t)
			opts.Source = c.first
			_, err := project.Init(t.Context(), opts)
			check.Must(t, err)
			expectIn(t, "jetway.yaml", "source: "+c.first+"\n")
			expectIn(t, "jetway.lock", "terraform "+c.first+" 1.0.0\n")

			before := tree(t)
			opts.Source = c.second
			report, err := project.Init(t.Context(), opts)
			check.Equal(t, "the files", tree(t), before)
			if c.refusal != "" {
				expectError(t, err, c.refusal)
				return
			}
			check.Must(t, err)
			if notes := strings.Join(otherNotes(t, report), "\n"); !strings.Contains(notes, c.note) || (notes == "") != (c.note == "") {
				t.Errorf("got the notes %q, want %q", notes, c.note)
			}
		})
	}
}
