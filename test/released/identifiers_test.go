package released

import (
	"path"
	"regexp"
)

// identifiers matches, by a file's extension, what is generated about the connection Secret's plain keys. The release has none.
var identifiers = map[string]*regexp.Regexp{
	".lock": regexp.MustCompile(` identifiers=\S+`),
	".json": regexp.MustCompile(`,"identifiers":\{[^}]*\}`),
	".md":   regexp.MustCompile("\n(## Connection details\n\n)?The Secret that .* has each of these identifiers.*\n\n(\\|.*\n)+"),
}

func withoutIdentifiers(name string, content []byte) []byte {
	if added := identifiers[path.Ext(name)]; added != nil {
		return added.ReplaceAll(content, nil)
	}
	return content
}
