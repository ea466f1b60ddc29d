package reference

import (
	"strings"
	"testing"

	"github.com/jetway-io/jetway/internal/generator/providerdocs"
	"github.com/jetway-io/jetway/internal/testing/check"
)

// ticks lets a text be written with ' for a backquote.
func ticks(text string) string { return strings.ReplaceAll(text, "'", "`") }

func TestOthersTextIsNoHTML(t *testing.T) {
	for text, want := range map[string]string{
		`a <b> | c`:       `a &lt;b> \| c`,
		`'<b>' and <b>`:   `'<b>' and &lt;b>`,
		`''a ' <b>''`:     `''a ' <b>''`,
		`'<b>`:            `'&lt;b>`,
		`\'<b>\'`:         `\'&lt;b>\'`,
		`'<b>''`:          `'&lt;b>''`,
		`''a'b'' <b> 'c'`: `''a'b'' &lt;b> 'c'`,
	} {
		check.Equal(t, text, cell(ticks(text)), ticks(want))
	}
}

func TestAnImportIDStaysText(t *testing.T) {
	note := importNote(&providerdocs.Import{Description: "its `name", IDs: []string{"<b>|\x1b[2J"}})
	check.Equal(t, "the note", note, ticks(`It is imported by its 'name, as in '&lt;b>|\x1b[2J'.`))
}
