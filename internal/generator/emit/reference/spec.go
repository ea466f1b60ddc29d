package reference

import (
	"strings"

	"github.com/jetway-io/jetway/internal/generator/model"
)

// specRows returns the table of the fields that configs have beside Jetway's own.
func specRows(fields model.SpecFields) string {
	var rows strings.Builder
	fields.Walk(func(f *model.SpecField) {
		description := f.FullDescription()
		if len(f.Enum) > 0 {
			description = model.Sentences(description, "One of `"+strings.Join(f.Enum, "`, `")+"`.")
		}
		if f.Default != "" {
			description = model.Sentences(description, "The default is `"+f.Default+"`.")
		}
		if f.Scope != "" {
			description = model.Sentences(description, "Only in configs of the scope "+f.Scope+".")
		}
		rows.WriteString("| `" + f.Path + "` | " + f.Type + " | " + cell(description) + " |\n")
	})
	return rows.String()
}
