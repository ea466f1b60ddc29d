// Package sdkv2 takes a schema from the Go source of a provider that is written
// with terraform-plugin-sdk/v2. The source knows more than the plugin tells
// Terraform: integers, defaults, force-new fields, conflicts, the bounds of
// collections, and the sensitive members of computed objects.
package sdkv2

import (
	"io"

	sdk "github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/jetway-io/jetway/internal/tf/schema"
	"github.com/jetway-io/jetway/internal/tf/schema/sdkv2"
)

// WriteSchema writes a file for the --schema flag of `jetway init` and `jetway
// upgrade`. The source is the address under which p is published, such as
// cyrilgdn/postgresql. It does not configure p.
func WriteSchema(w io.Writer, source string, p *sdk.Provider) error {
	tree, err := sdkv2.Convert(source, p)
	if err != nil {
		return err
	}
	return schema.Write(w, tree)
}
