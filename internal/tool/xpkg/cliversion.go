package xpkg

import (
	"context"
	"fmt"
	"runtime"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/jetway-io/jetway/internal/generator"
	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/tf/install"
)

// checkVersion refuses an OpenTofu with which the provider would not start. Every
// release serves an API that has no write-only argument.
func (b *builder) checkVersion(ctx context.Context, tofu *program) error {
	if b.writeOnly == "" {
		return nil
	}
	cli, err := releaseOf(ctx, tofu)
	switch {
	case err != nil:
		b.warn(fmt.Sprintf("The write-only argument %s needs OpenTofu 1.11 or newer, and the provider does not start with an older one. "+
			"Check that yourself: %v.", b.writeOnly, err))
	case !cli.KnowsWriteOnly():
		return cli.TooOldFor(b.writeOnly)
	}
	return nil
}

// releaseOf takes the version that Go stamped on a program, or else asks the program.
func releaseOf(ctx context.Context, tofu *program) (install.CLI, error) {
	module, err := tofu.module()
	switch {
	case err != nil:
		return install.CLI{}, err
	// A build between two tags has a made-up prerelease, which may be far from its own version.
	case semver.IsValid(module.Version) && semver.Prerelease(module.Version) == "":
		return install.CLI{Path: tofu.path, Version: strings.TrimPrefix(semver.Canonical(module.Version), "v")}, nil
	case runtime.GOOS != "linux" || runtime.GOARCH != tofu.arch:
		return install.CLI{}, fmt.Errorf("%s does not record its version, and is not built for this machine", tofu.path)
	}
	return install.CheckCLI(ctx, tofu.path)
}

// writeOnlyArgument names one write-only argument of the API, or returns "".
func writeOnlyArgument(api *generator.API) (string, error) {
	for _, kind := range api.Kinds {
		resource, err := kind.Descriptor()
		if err != nil {
			return "", err
		}
		if path := writeOnlyIn(resource.Root); path != "" {
			return resource.Type + path, nil
		}
	}
	return "", nil
}

func writeOnlyIn(t *descriptor.Type) string {
	for t.Elem != nil {
		t = t.Elem
	}
	for _, f := range t.Fields {
		if f.JSON == "" {
			continue
		}
		if rest := writeOnlyIn(f.Type); rest != "" || f.WriteOnly {
			return "." + f.Name + rest
		}
	}
	return ""
}
