//go:build !unit

package main

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/jetway-io/jetway/internal/testing/testbed"
)

var update = flag.Bool("update", false, "rewrite the expected files in the scripts")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"jetway": main})
}

// TestScripts runs testdata/*.txtar. In them, jetway is the only program on PATH,
// and $GIT and $MAKE are those programs.
func TestScripts(t *testing.T) {
	schema, err := filepath.Abs("testdata/acme.json")
	if err != nil {
		t.Fatal(err)
	}
	variables := []string{
		"CONFIG=" + testbed.Root("config"),
		"SCHEMA=" + schema,
		"JETWAY_DOCS=none",
		"JETWAY_DOWNLOAD_MIRROR=off",
		"PATH=" + filepath.SplitList(os.Getenv("PATH"))[0],
		"TOFU=" + testbed.Program(t, "tofu"),
		"TERRAFORM=" + testbed.Program(t, "terraform"),
		"MIRROR=" + testbed.PluginDir(t, "hashicorp/random", "cyrilgdn/postgresql"),
	}
	for _, name := range []string{"git", "make"} {
		path, err := exec.LookPath(name)
		if err != nil {
			t.Fatal(err)
		}
		variables = append(variables, strings.ToUpper(name)+"="+path)
	}
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		UpdateScripts:       *update,
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, variables...)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "replace": replace, "digest": digest},
	})
}

// exits is `exits STATUS PROGRAM ARG...`, for a run that must fail in one way.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || strconv.Itoa(exit.ExitCode()) != args[0] {
		ts.Fatalf("got %v, want exit status %s", err, args[0])
	}
}

// replace is `replace FILE OLD NEW`, where \n in NEW is a line break.
func replace(ts *testscript.TestScript, _ bool, args []string) {
	before, after, found := strings.Cut(ts.ReadFile(args[0]), args[1])
	if !found {
		ts.Fatalf("%s has no %q", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(before+strings.ReplaceAll(args[2], `\n`, "\n")+after), 0o644))
}

// digest is `digest DIR`, which prints the name and a hash of every file in it.
func digest(ts *testscript.TestScript, _ bool, args []string) {
	dir := os.DirFS(ts.MkAbs(args[0]))
	ts.Check(fs.WalkDir(dir, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(dir, name)
		fmt.Fprintf(ts.Stdout(), "%s %x\n", name, sha256.Sum256(content))
		return err
	}))
}

func TestProgressBarOnlyMovesForward(t *testing.T) {
	var screen strings.Builder
	bar := &progressBar{out: &screen, percent: -1}
	for _, done := range []int{500, 501, 100, 1000} {
		bar.update(done, 1000)
	}
	bar.clear()
	want := eraseLine + "Generating [===============               ]  50%" +
		eraseLine + "Generating [==============================] 100%" + eraseLine
	if screen.String() != want {
		t.Errorf("got %q, want %q", screen.String(), want)
	}
}
