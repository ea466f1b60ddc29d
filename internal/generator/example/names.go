package example

import (
	"crypto/sha256"
	"encoding/base32"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/generator/model"
	"github.com/jetway-io/jetway/internal/generator/providerdocs"
	"github.com/jetway-io/jetway/internal/generator/sample"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

// tagLength gives 33 million tags, for the thousands of dependencies that the docs all call "example".
const tagLength = 5

// tag returns what sets a node apart from those of all other examples.
func (g *graph) tag(n *node) string {
	own := g.nodes[0].resource
	sum := sha256.Sum256([]byte(string(own.Mode) + " " + own.Type + " " + n.id))
	return strings.ToLower(base32.StdEncoding.EncodeToString(sum[:]))[:tagLength]
}

// objectName is unique in a provider, so that all its examples can be applied together.
func (g *graph) objectName(n *node) string {
	switch {
	case n.resource.Mode == tf.Provider:
		return "default"
	case n == g.nodes[0]:
		return "example"
	}
	return g.uniqueName(n)
}

func (g *graph) uniqueName(n *node) string {
	stem := n.resource.FileStem()
	return stem[:min(len(stem), 40)] + "-" + g.tag(n)
}

// named does the same for the names that the dependencies have in the outside system.
func (g *graph) named() *graph {
	renamed := map[string]string{}
	for i, n := range g.nodes {
		if n.resource.Mode == tf.Managed && (i > 0 || mountedByType(n)) {
			g.rename(n, renamed)
		}
	}
	for _, n := range g.nodes {
		for _, name := range slices.Sorted(maps.Keys(n.arguments)) {
			if text, ok := n.arguments[name].Text(); ok && strings.Contains(text, "/") && !strings.ContainsAny(text, ": \n") {
				// A path such as auth/userpass/users/a holds the name of what it is under.
				segments := strings.Split(text, "/")
				for i, segment := range segments[:len(segments)-1] {
					if now, ok := renamed[segment]; ok {
						segments[i] = now
					}
				}
				n.setText(name, strings.Join(segments, "/"))
			}
		}
	}
	return g
}

func (n *node) setText(name, text string) {
	v := providerdocs.String(text)
	v.Guess = n.arguments[name].Guess
	n.arguments[name] = v
}

// plainName has a lower-case letter, since a word in capitals is likely one of a fixed few.
var plainName = regexp.MustCompile(`^([A-Za-z][\w /-]*?[a-z][\w /-]*?|[a-z])(/|\.[\w.-]+)?$`)

func (g *graph) rename(n *node, renamed map[string]string) {
	for _, f := range n.resource.Root.Fields {
		if f.Type.Kind != schema.String || !f.Input() || !f.Visible() || !sample.NamesResource(n.resource.Type, f.Name) || isSetting(n, f) {
			continue
		}
		v, set := n.arguments[f.Name]
		text, _ := v.Text()
		if !set && isMountPoint(n.resource, f) {
			// Its default is the same for all, and is commonly its type.
			if text, _ = n.arguments["type"].Text(); text == "" {
				text = "example"
			}
		}
		if m := plainName.FindStringSubmatch(text); m != nil {
			n.setText(f.Name, tagged(m[1], g.tag(n))+m[2])
			renamed[text], _ = n.arguments[f.Name].Text()
		}
	}
}

// isSetting reports whether a field that has its type's noun is what the node sets on another, as acl is for a
// bucket's ACL. If it were a name, the provider would require it or make one up.
func isSetting(n *node, f *model.Field) bool {
	return !f.Required && !f.Computed && f.Name != "name" && f.Name != "path" && strings.HasSuffix(n.resource.Type, "_"+f.Name) &&
		slices.ContainsFunc(n.resource.Root.Fields, func(other *model.Field) bool { return other.Required && n.arguments[other.Name].Ref != nil })
}

// isMountPoint reports whether a path is all that names a resource. An optional name is made up by the provider, and a path is not.
func isMountPoint(r *model.Resource, f *model.Field) bool {
	return f.Name == "path" && r.Root.Field("name") == nil
}

// mountedByType reports whether a node would take the path of its type, which another kind that serves only that type takes too.
func mountedByType(n *node) bool {
	f := n.resource.Root.Field("path")
	return f != nil && isMountPoint(n.resource, f) && n.arguments["path"].Empty() && n.arguments["type"].Literal != nil
}

// longName is within nearly every limit on the length of a name. A longer one is not made longer still.
const longName = 26

// spelt has a letter for each digit that a tag can have.
var spelt = strings.NewReplacer("2", "t", "3", "h", "4", "f", "5", "v", "6", "x", "7", "s")

// tagged adds a tag to a name, with no kind of character that the name does not have already.
func tagged(name, tag string) string {
	if !strings.ContainsAny(name, "0123456789") {
		tag = spelt.Replace(tag)
	}
	if i := strings.IndexAny(name, "-_ "); i >= 0 {
		tag = name[i:i+1] + tag
	}
	return strings.TrimRight(name[:min(len(name), max(longName, len(name))-len(tag))], "-_ ") + tag
}
