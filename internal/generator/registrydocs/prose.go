package registrydocs

import (
	"regexp"
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/generator/providerdocs"
)

var (
	labels = regexp.MustCompile(`^[\s:–—-]*(\**\(\**(?i:optional|required|computed|deprecated|forces?|string|number|bool|block|attributes|list|set|map|object|dynamic|output|sensitive)(?:[^()]|\([^()]*\))*\)\**[\s:–—-]*)*`)

	nestedLink = regexp.MustCompile(`\s*\(see \[below for nested schema\]\([^)]*\)\)`)
	link       = regexp.MustCompile(`\[([^\]]*)\]\((?:[^()]|\([^()]*\))*\)|\[([^\]]+)\]\[\d+\]`)
	tag        = regexp.MustCompile(`</?(?:a|br|p|div|span|sup|img)\b[^>]*>`)
	// A pointer to another part of the page leads nowhere once the text stands alone.
	pointer = regexp.MustCompile(`(?i)(^|[.!] )(?:(?:see|refer to) [^.]{0,80}\b(?:below|above)\b[^.]{0,40}|(?:structure is |fields |as )?(?:documented|detailed|defined|described) (?:below|above))(?:\.|$)`)

	replaces = regexp.MustCompile(`(?i)\bforces? ?new\b|\bforces? (?:a |the )?(?:new|re-?creation|replacement|creation of a new)\b|` +
		`\b(?:changing|modifying|updating|changes to) (?:this|it|the value)\b[^.]{0,40}\b(?:re-?creat|replace|new resource|creates? a new)`)
	// A replacement that is denied, or that depends on the values, is not the field's rule.
	qualified = regexp.MustCompile(`(?i)\b(?:not|never|without|unless|only|may|might|can|from|except|removing|decreasing|reducing)\b|n't\b|\bif (?:[^c]|c[^h])`)
)

// mentions is a quick test that spares most texts a slow regular expression.
func mentions(text string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

// plain returns Markdown as one line, without links and tags.
func plain(text string) string {
	text = link.ReplaceAllString(nestedLink.ReplaceAllString(text, ""), "$1$2")
	return strings.Join(strings.Fields(strings.ReplaceAll(tag.ReplaceAllString(text, " "), `\_`, "_")), " ")
}

// field returns what an entry says.
func (e *entry) field() providerdocs.Field {
	text := plain(strings.Join(e.lines, " "))
	label := labels.FindString(text)
	f := providerdocs.Field{Description: text[len(label):]}
	if mentions(text, "below", "above") {
		if shorter := strings.Fields(pointer.ReplaceAllString(f.Description, "$1")); len(shorter) > 0 {
			f.Description = strings.Join(shorter, " ")
		}
	}
	if mentions(strings.ToLower(text), "force", "creat", "replace", "new resource") {
		for _, s := range append(strings.Split(f.Description, ". "), label) {
			f.ForceNew = f.ForceNew || replaces.MatchString(s) && !qualified.MatchString(s)
		}
	}
	return f
}

// maxImportIDs keeps the formats, and drops the tail of a long row of samples.
const maxImportIDs = 6

var (
	importCommand = regexp.MustCompile(`(?m)\b(?:terraform|tofu) import\s+['"]?([\w]+)\.\S+[ \t]+(?:\\\n\s*)?(\S.*)$`)
	importBlock   = regexp.MustCompile(`(?s)\bimport\s*\{(.*?)\n\}`)
	importTo      = regexp.MustCompile(`\bto\s*=\s*(\w+)\.`)
	importID      = regexp.MustCompile(`(?m)^  ?id\s*=\s*"(.+)"`)
	// usingClause is the part of "Roles can be imported using the `name`, e.g." that says what the ID is.
	usingClause = regexp.MustCompile(`(?i)\bimport(?:ed)?\b.*?\b(?:using|by|with|via) (.+?)[,.:]?(?:\s*\b(?:e\.g|for example|as in|like so)\b.*|\. .*)?$`)
	noFormat    = regexp.MustCompile("(?i)following|these|formats? (?:above|below)|identity|`(?:terraform )?import`|^the format$")
)

// importIDs returns what the page says of importing a type, or nil.
func (p *page) importIDs(terraformType string) *providerdocs.Import {
	var found providerdocs.Import
	seen := map[string]bool{}
	add := func(to, id string) {
		if id = strings.TrimSpace(id); len(id) > 1 && strings.ContainsAny(id[:1], `"'`) && id[len(id)-1] == id[0] {
			id = id[1 : len(id)-1]
		}
		// A page of one type may misspell it. One of several has to tell them apart.
		if id != "" && !seen[id] && len(found.IDs) < maxImportIDs && (to == terraformType || !slices.Contains(p.titles, to)) {
			seen[id], found.IDs = true, append(found.IDs, id)
		}
	}
	for _, f := range p.code {
		if !f.imports {
			continue
		}
		for _, block := range importBlock.FindAllStringSubmatch(f.text, -1) {
			if to, id := importTo.FindStringSubmatch(block[1]), importID.FindStringSubmatch(block[1]); to != nil && id != nil {
				add(to[1], id[1])
			}
		}
		for _, m := range importCommand.FindAllStringSubmatch(f.text, -1) {
			add(m[1], m[2])
		}
	}
	for paragraph := range strings.SplitSeq(strings.Join(p.importText, "\n"), "\n\n") {
		if m := usingClause.FindStringSubmatch(plain(paragraph)); m != nil && !noFormat.MatchString(m[1]) {
			found.Description = m[1]
			break
		}
	}
	if found.IDs == nil {
		return nil
	}
	return &found
}
