package project

import (
	"cmp"
	"context"
	"io"

	"github.com/jetway-io/jetway/internal/tf/install"
	"github.com/jetway-io/jetway/internal/tool/controlplane"
)

// CLI returns the path of the CLI that the author has named, or else of tofu or
// terraform on PATH, or else of an OpenTofu that it fetches. log may be nil.
func CLI(ctx context.Context, named string, log io.Writer) (string, error) {
	if path, err := install.FindCLI(named); err == nil || named != "" {
		return path, err
	}
	paths, err := controlplane.Require(ctx, cmp.Or(log, io.Discard), controlplane.OpenTofu)
	return paths[controlplane.OpenTofu], err
}
