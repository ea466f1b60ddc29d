//go:build crossplane

package crossplane

import (
	"fmt"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

// suite owns what the tests share: the registry and the packages in it.
var suite testbed.Suite

func TestMain(m *testing.M) {
	if spec := os.Getenv(containerVariable); spec != "" {
		suite.Fatalf("cannot start the container: %v", becomeContainer(spec))
	}
	if os.Geteuid() != 0 {
		suite.Fatalf("this suite runs images as UID 2000 in namespaces of their own, which takes root")
	}
	testbed.Isolate(&suite, "./cmd/jetway", "./generated/aws/cmd/provider")
	defer suite.Close()
	m.Run()
}

func differ[V any](got, want V) error {
	if diff := cmp.Diff(want, got); diff != "" {
		return fmt.Errorf("(-want +got):\n%s", diff)
	}
	return nil
}

// read returns a file of the repository.
func read(t testbed.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(testbed.Root(path))
	check.Must(t, err)
	return string(content)
}

// step runs a subtest on which the later ones build.
func step(t *testing.T, name string, f func(*testing.T)) {
	t.Helper()
	if !t.Run(name, f) {
		t.FailNow()
	}
}
