package passes

import (
	"regexp"
	"slices"

	"github.com/jetway-io/jetway/internal/generator/model"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

var (
	// programName is an argument that starts a program, or passes options to one.
	programName = regexp.MustCompile(`(^|_)(exec|command|executable|ssh_opts|credential_process|use_\w*cli)$`)

	// identityName is an argument that borrows the identity of the pod or its node.
	identityName = regexp.MustCompile(`(^|_)(use_msi|use_\w*workload_identity|iam_auth|identity_auth|in_cluster\w*)$`)

	// fileName is an argument that names a file, or an entry of a configuration file.
	fileName = regexp.MustCompile(`(^|_)(files?|filename|paths?|dir|directory|cache|profile|context|keytab|ca_bundle|sslrootcert|sslcert|sslkey)$`)

	// fileDescription finds the arguments whose name does not give them away.
	fileDescription = regexp.MustCompile(`(?i)\b(file ?path|path (to|of)\b[^.]*\b(file|directory|folder|certificate|key))`)
)

// RestrictProviderBlock marks the arguments of the provider block that would let
// a namespaced config run programs, read files or use the identity of the pod.
func RestrictProviderBlock(p *model.Provider) error {
	p.Block.Root.Walk(func(f *model.Field) bool {
		if f.Rule.Restricted != nil {
			f.Restricted = *f.Rule.Restricted
		} else if s := p.Config.Provider.Credentials; s == nil || !slices.Contains(s.Harmless, f.Path()) {
			f.Restricted = reachesIntoPod(f)
		}
		return true
	})
	return nil
}

func reachesIntoPod(f *model.Field) bool {
	if programName.MatchString(f.Name) || identityName.MatchString(f.Name) {
		return true
	}
	kind := f.Type.Innermost().Kind
	return (kind == schema.String || kind == schema.Object) && fileName.MatchString(f.Name) ||
		kind == schema.String && fileDescription.MatchString(f.Description)
}
