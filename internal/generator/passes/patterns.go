package passes

import (
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/generator/config"
	"github.com/jetway-io/jetway/internal/generator/model"
	"github.com/jetway-io/jetway/internal/text/suggest"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

// CheckPatterns finds the types and field paths in jetway.yaml that match
// nothing in the schema. It looks at the whole schema, so that narrowing include
// does not turn the rules for other resources into mistakes.
func CheckPatterns(p *model.Provider) error {
	both := typeSets(p)
	resources, dataSources := both[0].names(), both[1].names()

	// Data sources follow the top-level keys, so those may name one.
	either := slices.Concat(resources, dataSources)
	for i, names := range [][]string{either, dataSources} {
		c := both[i]
		for _, pattern := range slices.Concat(c.selection.Include, c.selection.Exclude) {
			checkType(p, pattern, c.noun, names)
		}
	}
	for i, names := range [][]string{resources, dataSources} {
		for _, rule := range both[i].selection.Rules {
			checkRule(p, rule, both[i], names)
		}
	}
	for _, rule := range p.Config.Provider.Fields {
		checkPath(p, rule.Path, "the provider block", []*schema.Resource{p.Schema.Config})
	}
	return nil
}

func checkType(p *model.Provider, pattern config.Pattern, noun string, names []string) {
	if slices.ContainsFunc(names, pattern.Matches) {
		return
	}
	hint := hintFor(pattern, names)
	if _, ok := p.Schema.DataSources[pattern.Text]; ok {
		hint = "; it is a data source, whose rules go under dataSources"
	}
	p.Mistakes.Addf(pattern.Pos, "no %s matches %q%s", noun, pattern.Text, hint)
}

func checkRule(p *model.Provider, rule config.Rule, c typeSet, names []string) {
	var matched []*schema.Resource
	for _, name := range names {
		if rule.Pattern.Matches(name) {
			matched = append(matched, c.schemas[name])
		}
	}
	if len(matched) == 0 {
		checkType(p, rule.Pattern, c.noun, names)
		return
	}
	for _, field := range rule.Fields {
		checkPath(p, field.Path, rule.Pattern.Text, matched)
	}
	for _, detail := range rule.ConnectionDetails {
		if detail.Path != "" {
			checkPath(p, config.Pattern{Text: detail.Path, Pos: detail.Pos}, rule.Pattern.Text, matched)
		}
	}
	if tags := rule.OwnerTags; tags != nil && tags.Text != "" {
		checkPath(p, *tags, rule.Pattern.Text, matched)
	}
	for _, path := range rule.Volatile {
		checkPath(p, path, rule.Pattern.Text, matched)
	}
}

func checkPath(p *model.Provider, pattern config.Pattern, owner string, resources []*schema.Resource) {
	var paths []string
	for _, r := range resources {
		seen := len(paths)
		paths = appendPaths(paths, "", r.Fields)
		if slices.ContainsFunc(paths[seen:], pattern.Matches) {
			return
		}
	}
	p.Mistakes.Addf(pattern.Pos, "no field of %s matches %q%s", owner, pattern.Text, hintFor(pattern, paths))
}

func appendPaths(paths []string, prefix string, fields schema.Fields) []string {
	for _, f := range fields {
		paths = append(paths, prefix+f.Name)
		if inner := f.Type.Innermost().Fields; len(inner) > 0 {
			paths = appendPaths(paths, prefix+f.Name+".", inner)
		}
	}
	return paths
}

// hintFor suggests a name, or for a pattern such as aws_s4_* another prefix.
func hintFor(pattern config.Pattern, names []string) string {
	prefix, isPrefix := strings.CutSuffix(pattern.Text, "*")
	if !isPrefix {
		return suggest.Hint(pattern.Text, names)
	}
	var globs []string
	for _, name := range names {
		for i := max(len(prefix)-3, 0); i < min(len(prefix)+2, len(name)); i++ {
			if name[i] == '_' || name[i] == '.' {
				globs = append(globs, name[:i+1]+"*")
			}
		}
		globs = append(globs, name+"*")
	}
	slices.Sort(globs)
	return suggest.Hint(pattern.Text, slices.Compact(globs))
}

// pathHint suggests a field path of r.
func pathHint(path string, r *model.Resource) string {
	return suggest.Hint(path, appendPaths(nil, "", r.Source.Fields))
}

// ReportMistakes ends the run if any earlier pass found fault with jetway.yaml.
func ReportMistakes(p *model.Provider) error {
	return p.Mistakes.Err()
}
