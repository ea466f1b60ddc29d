package project_test

import (
	"os"
	"strings"
	"testing"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/tool/project"
)

func TestUpgrade(t *testing.T) {
	for purpose, c := range map[string]struct {
		attribute               string
		accept, noLock, refused bool
	}{
		"a new optional field is taken":              {attribute: weight},
		"a new required field is refused":            {attribute: owner, refused: true},
		"it is taken if the break is accepted":       {attribute: owner, accept: true},
		"without a lock, the snapshot shows a break": {attribute: owner, noLock: true, refused: true},
	} {
		t.Run(purpose, func(t *testing.T) {
			enterProject(t, files{"go.mod": elsewhere})
			publish(t)
			if c.noLock {
				check.Must(t, os.Remove("jetway.lock"))
			}
			before := tree(t)
			report, err := project.Upgrade(t.Context(), project.UpgradeOptions{
				Dir: ".", Version: "2.0.0", SchemaFile: schemaFile(t, label, c.attribute), Options: project.Options{AcceptBreaking: c.accept},
			})
			check.Must(t, err)
			check.Equal(t, "refused", report.Refused, c.refused)
			check.Equal(t, "earlier release", report.From, "1.0.0")
			if c.refused {
				check.Equal(t, "files", tree(t), before)
				return
			}
			expectIn(t, "jetway.lock", "2.0.0", strings.Split(c.attribute, `"`)[1])
			check.Equal(t, "stale files", stale(t), nil)
		})
	}
}

func TestUpgradeChangesOnlyTheVersionInTheConfig(t *testing.T) {
	for purpose, save := range map[string]func(string) string{
		"beside a comment with the same version": func(text string) string { return "# Started at 1.0.0\n" + text },
		"with a byte order mark and CRLF":        func(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") },
	} {
		t.Run(purpose, func(t *testing.T) {
			enterProject(t, files{"go.mod": elsewhere})
			config := save(read(t, "jetway.yaml"))
			write(t, files{"jetway.yaml": config})
			_, err := project.Upgrade(t.Context(), project.UpgradeOptions{Dir: ".", Version: "v1.1.0", SchemaFile: schemaFile(t, label)})
			check.Must(t, err)
			check.Equal(t, "jetway.yaml", read(t, "jetway.yaml"), strings.Replace(config, "version: 1.0.0", "version: 1.1.0", 1))
		})
	}
}

func TestUpgradeMustKnowTheRelease(t *testing.T) {
	enterProject(t, files{"go.mod": elsewhere})
	for purpose, c := range map[string]struct{ version, schema, want string }{
		"a schema file that names none needs --version": {"", schemaFile(t, label), "give --version too"},
		"one that names another is refused":             {"2.0.0", "schema.json.gz", "describes version 1.0.0, not 2.0.0"},
	} {
		t.Run(purpose, func(t *testing.T) {
			_, err := project.Upgrade(t.Context(), project.UpgradeOptions{Dir: ".", Version: c.version, SchemaFile: c.schema})
			expectError(t, err, c.want)
		})
	}
}
