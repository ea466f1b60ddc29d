//go:build !unit

package xpkg

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-containerregistry/pkg/v1/mutate"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/testbed"
	"github.com/jetway-io/jetway/internal/tool/project"
)

// However a lock was edited or saved, its checksum holds, and can be replaced.
func TestChecksumsOfAnEditedLock(t *testing.T) {
	f := newFixture(t)
	unpinned, zeros := f.lock(), strings.Repeat("0", 64)
	line := "checksum linux_amd64 sha256:" + zeros + "\n"
	pinned := strings.Replace(unpinned, "3.9.0\n", "3.9.0\n"+line, 1)
	wide, err := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("\uFEFF"+pinned)))
	check.Must(t, err)
	for name, lock := range map[string]string{
		"UTF-16":              string(wide),
		"carriage returns":    strings.ReplaceAll(pinned, "\n", "\r"),
		"an indented comment": strings.Replace(pinned, line, "  # From the registry.\n"+line, 1),
		"at the end":          unpinned + line,
		"tabs":                strings.NewReplacer("\nterraform ", "\nterraform\t", "\nchecksum ", "\nchecksum\t").Replace(pinned),
	} {
		t.Run(name, func(t *testing.T) {
			f := &fixture{t: t, Options: f.Options}
			write(t, filepath.Join(f.Dir, "jetway.lock"), lock)
			f.refuses("does not match its checksum")
			f.Repin = true
			f.build()
			want := fmt.Sprintf("\nchecksum linux_amd64 sha256:%x\n", sha256.Sum256([]byte(fake{arch: "amd64"}.String())))
			if got := f.lock(); !strings.Contains(got, want) || strings.Contains(got, zeros) {
				t.Errorf("after --repin, the lock starts %.500q", got)
			}
		})
	}
}

func TestALockThatChangesDuringABuildIsKept(t *testing.T) {
	f := newFixture(t)
	edited := f.lock() + "# Written meanwhile.\n"
	f.Step = func(string) { write(t, filepath.Join(f.Dir, "jetway.lock"), edited) }
	_, err := Build(t.Context(), f.Options)
	wantError(t, err, "jetway.lock changed while")
	if _, err := os.Stat(f.File); err == nil || f.lock() != edited {
		t.Error("the build wrote its package, or undid the change to the lock")
	}
}

func TestProjectWithinALargerModule(t *testing.T) {
	f := newFixture(t)
	module := f.Dir
	f.Dir = filepath.Join(module, "config", "random")
	write(t, filepath.Join(f.Dir, "jetway.yaml"), read(t, filepath.Join(module, "jetway.yaml"))+"\noutput: ../../generated/random\n")
	write(t, filepath.Join(module, "generated", "random", "cmd", "provider", "main.go"), "package main\n\nfunc main() {}\n")
	_, err := project.Init(t.Context(), project.InitOptions{Dir: f.Dir, SchemaFile: testbed.Root("config", "random", "schema.json.gz")})
	check.Must(t, err)
	for _, c := range []struct{ dir, text, want string }{
		{filepath.Dir(module), "outside the module", ""},
		{module, "the module's", "the module's"},
		{f.Dir, "the project's", "the project's"},
	} {
		write(t, filepath.Join(c.dir, "LICENSE"), c.text)
		if got := unpack(t, mutate.Extract(f.image()))[licensesFolder+"/provider-random/LICENSE"].content; got != c.want {
			t.Errorf("the licence is %q, want %q", got, c.want)
		}
	}
}

// OpenTofu's own releases are static and stripped. These stand-ins come from the
// real linker, where the others are headers that the test wrote.
func TestStaticGoProgramsNeedNoBase(t *testing.T) {
	f, source := newFixture(t), t.TempDir()
	write(t, filepath.Join(source, "go.mod"), "module "+openTofuModule+"\n\ngo 1.26.0\n")
	write(t, filepath.Join(source, "cmd", "tofu", "main.go"), "package main\n\nfunc main() {}\n")
	for i, arch := range architectures {
		check.Must(t, os.Remove(f.CLIs[i]))
		testbed.Run(t, source, "env", "CGO_ENABLED=0", "GOOS=linux", "GOARCH="+arch, "go", "build", "-trimpath", "-ldflags=-s -w", "-o", f.CLIs[i], "./cmd/tofu")
		f.setPlugin(arch, read(t, f.CLIs[i]))
	}
	f.Platforms = []string{"linux/amd64", "linux/arm64"}
	if result := f.build(); len(result.Platforms) != 2 || len(result.Warnings) != 0 {
		t.Errorf("got %+v, want both platforms and no warning", result)
	}
}
