package process

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jetway-io/jetway/internal/testing/check"
)

func TestARestartAddsToTheLog(t *testing.T) {
	log := filepath.Join(t.TempDir(), "log")
	for _, life := range []string{"first", "second"} {
		p, err := Start(exec.Command("echo", life), log)
		check.Must(t, err)
		check.Must(t, p.Wait())
		_, quoted, _ := strings.Cut(p.Failure().Error(), "\n")
		check.Equal(t, "what a failure quotes", quoted, "  "+life)
	}
	text, err := os.ReadFile(log)
	check.Must(t, err)
	check.Equal(t, "the log", string(text), "first\nsecond\n")
}
