package plugin

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jetway-io/jetway/internal/testing/check"
)

func TestOnlyASmallPluginCollectsLessGarbage(t *testing.T) {
	executable := filepath.Join(t.TempDir(), "plugin")
	check.Must(t, os.WriteFile(executable, nil, 0o600))
	setting := func(size int64, env ...string) (last string) {
		check.Must(t, os.Truncate(executable, size))
		for _, variable := range environment(Options{Executable: executable}, Config{Isolated: true, Env: env}, "") {
			if value, ok := strings.CutPrefix(variable, "GOGC="); ok {
				last = value
			}
		}
		return last
	}
	check.Equal(t, "GOGC of a small one", setting(smallPlugin-1), "300")
	check.Equal(t, "GOGC of a large one", setting(smallPlugin), "")
	check.Equal(t, "GOGC that its config sets", setting(1, "GOGC=50"), "50")
}
