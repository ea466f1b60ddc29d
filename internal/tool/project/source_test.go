package project_test

import (
	"go/parser"
	"go/token"
	"os"
	"path"
	"strings"
	"testing"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/tool/project"
)

const copyDir = "third_party/jetway/"

func TestTheCopyOfJetwayIsWholeAndHasNoTests(t *testing.T) {
	enterProject(t, nil)
	for _, name := range []string{"go.mod", "LICENSE", "jetway.schema.json", "cmd/jetway/main.go", "templates/scaffold/jetway.yaml.tmpl", "templates/templates.go"} {
		check.Equal(t, name+" is there", exists(copyDir+name), true)
	}
	for name, text := range tree(t) {
		if !strings.HasPrefix(name, copyDir) {
			continue
		}
		if strings.HasSuffix(name, "_test.go") || strings.Contains(name, "/testdata/") || strings.Contains(name, "/internal/testing/") {
			t.Errorf("%s is only for tests", name)
		}
		if path.Ext(name) != ".go" {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, text, parser.ImportsOnly)
		check.Must(t, err)
		for _, imported := range file.Imports {
			if dir, ours := strings.CutPrefix(strings.Trim(imported.Path.Value, `"`), "github.com/jetway-io/jetway/"); ours && !exists(copyDir+dir) {
				t.Errorf("%s imports %s, which the copy lacks", name, dir)
			}
		}
	}
}

func TestGenerateKeepsTheCopyInStep(t *testing.T) {
	enterProject(t, files{"notes.txt": "mine"})
	write(t, files{copyDir + "own.txt": "mine"})
	whole := tree(t)
	listed := func(t *testing.T, name string) {
		write(t, files{copyDir + "FILES.txt": read(t, copyDir+"FILES.txt") + name + "\n"})
	}
	for purpose, c := range map[string]struct {
		damage func(*testing.T)
		tidy   bool
	}{
		"an edited template is restored":       {damage: func(t *testing.T) { write(t, files{copyDir + "templates/scaffold/main.go.tmpl": ""}) }},
		"a copy without templates gains them":  {damage: func(t *testing.T) { check.Must(t, os.RemoveAll(copyDir+"templates")) }},
		"other dependencies ask for a tidy":    {damage: func(t *testing.T) { write(t, files{copyDir + "go.mod": ""}) }, tidy: true},
		"a listed path outside the copy stays": {damage: func(t *testing.T) { listed(t, "../../notes.txt") }},
		"an older Jetway's file goes, with its folder": {damage: func(t *testing.T) {
			write(t, files{copyDir + "internal/old/old.go": "package old"})
			listed(t, "internal/old/old.go")
		}},
	} {
		t.Run(purpose, func(t *testing.T) {
			c.damage(t)
			found, report := stale(t), generate(t, project.Options{})
			check.Equal(t, "Check found stale files", len(found) > 0, true)
			check.Equal(t, "changed files", report.Changes.Stale(), found)
			check.Equal(t, "asked for go mod tidy", strings.Contains(strings.Join(report.Notes, ""), "go mod tidy"), c.tidy)
			check.Equal(t, "files", tree(t), whole)
			check.Equal(t, "an empty folder is left", exists(copyDir+"internal/old"), false)
		})
	}
}

func TestAnAuthorsOwnJetwayIsLeftAlone(t *testing.T) {
	for purpose, content := range map[string]files{
		"one in another folder":          {"go.mod": elsewhere},
		"a checkout in the copy's place": {copyDir + "source.go": "package jetway"},
	} {
		t.Run(purpose, func(t *testing.T) {
			enterProject(t, content)
			for name, text := range tree(t) {
				if strings.HasPrefix(name, copyDir) && text != content[name] {
					t.Fatalf("%s was written", name)
				}
			}
		})
	}
}
