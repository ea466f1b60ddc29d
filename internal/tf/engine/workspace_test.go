package engine

import (
	"context"
	"fmt"
	"testing"

	"github.com/hashicorp/terraform-exec/tfexec"

	"github.com/jetway-io/jetway/internal/testing/check"
)

// endsLate is a context that ends too late to keep a process from starting.
type endsLate struct{ context.Context }

func (endsLate) Err() error { return context.Canceled }

func TestACommandThatIsCancelledWithoutFailingGivesAnError(t *testing.T) {
	cli, err := tfexec.NewTerraform(t.TempDir(), "true")
	check.Must(t, err)
	w, ctx := &workspace{slot: &slot{cli: cli}}, endsLate{context.Background()}
	err = w.command(ctx, "version", func() error {
		_, _, err := cli.Version(ctx, true)
		return err
	})
	check.Equal(t, "the error", fmt.Sprint(err), "the CLI's version command failed: context canceled")
}
