package install

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"

	"github.com/hashicorp/terraform-exec/tfexec"
)

var (
	// unsigned matches OpenTofu's words, in init and in providers mirror, for a release
	// whose registry has no key. Terraform refuses such a release.
	unsigned = regexp.MustCompile(`Signature validation was skipped|Package authenticated: signing skipped`)
	// registryWarning matches the paragraph in which both CLIs pass on a registry's notices.
	registryWarning = regexp.MustCompile(`The remote registry returned warnings for(?:.+\n?)+`)
)

// A transcript is what a CLI printed while it fetched a release. Neither CLI has a
// JSON form of that in all its commands and versions.
type transcript struct{ stdout, stderr bytes.Buffer }

func record(tf *tfexec.Terraform) *transcript {
	t := &transcript{}
	tf.SetStdout(&t.stdout)
	tf.SetStderr(&t.stderr)
	return t
}

// warnings returns what the CLI said against the release, one line for each.
func (t *transcript) warnings(p Plugin) []string {
	text := strings.ReplaceAll(t.stdout.String()+"\n\n"+t.stderr.String(), "\r", "")
	var found []string
	if unsigned.MatchString(text) {
		found = append(found, fmt.Sprintf("Signature validation was skipped for %s %s, because its registry has no GPG key for it.", p.Address.Source(), p.Version))
	}
	for _, paragraph := range registryWarning.FindAllString(text, -1) {
		found = append(found, strings.Join(strings.Fields(paragraph), " "))
	}
	return found
}
