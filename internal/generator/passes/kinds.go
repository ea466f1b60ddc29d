package passes

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/generator/config"
	"github.com/jetway-io/jetway/internal/generator/lock"
	"github.com/jetway-io/jetway/internal/generator/model"
	"github.com/jetway-io/jetway/internal/generator/naming"
	"github.com/jetway-io/jetway/internal/tf"
)

// NameKinds gives each resource its group, kind and plural.
//
// Names are allocated for the whole schema, selected or not, so that selecting
// more resources never renames those that were there.
func NameKinds(p *model.Provider) error {
	selected := map[typeKey]*model.Resource{}
	for _, r := range p.Resources {
		selected[typeKey{r.Mode, r.Type}] = r
	}
	published := map[typeKey]*lock.Resource{}
	if p.Lock != nil && p.Lock.Grouping == string(p.Config.API.Grouping) {
		for _, r := range p.Lock.Resources {
			published[typeKey{r.Mode, r.Type}] = r
		}
	}
	byService := map[string][]*claim{"": nil}
	for _, c := range catalogues(p) {
		for _, name := range c.names() {
			cl := newClaim(p.Config, c.mode, name, published[typeKey{c.mode, name}])
			byService[cl.service] = append(byService[cl.service], cl)
		}
	}

	var folders naming.Space
	for _, service := range slices.Sorted(maps.Keys(byService)) {
		group := &model.Group{
			Service: service,
			Folder:  folders.Allocate(naming.FolderCandidate(service)),
			Root:    p.Config.API.Group,
			Version: p.Config.API.Version,
		}
		if service == "" {
			p.Block.Group, p.Block.Kind = group, "ProviderConfig"
			group.Resources = append(group.Resources, p.Block)
		}
		claims := byService[service]
		allocateKinds(p, claims)
		allocatePlurals(p, claims)
		if len(group.Resources) > 0 {
			p.Groups = append(p.Groups, group)
		}
		for _, cl := range claims {
			if r := selected[cl.typeKey]; r != nil {
				r.Group, r.Names = groupAt(p, group, cl.version), cl.Names
				r.Notes = append(r.Notes, cl.notes...)
				r.Group.Resources = append(r.Group.Resources, r)
			}
		}
	}
	return nil
}

// groupAt returns a service's group at a version, and adds it if it is new.
func groupAt(p *model.Provider, base *model.Group, version string) *model.Group {
	for _, g := range slices.Backward(p.Groups) {
		if g.Service == base.Service && g.Version == version {
			return g
		}
	}
	g := &model.Group{Service: base.Service, Folder: base.Folder, Root: base.Root, Version: version, OwnVersion: version != base.Version}
	p.Groups = append(p.Groups, g)
	return g
}

type typeKey struct {
	mode tf.Mode
	name string
}

// A claim is what one Terraform type would like to be called.
type claim struct {
	typeKey
	service      string
	version      string
	stem, suffix string

	// kindRule and pluralRule are set where jetway.yaml chose the name, which is
	// then used as written or not at all.
	kindRule, pluralRule *config.Rule
	// published is the type in the lock, unless jetway.yaml has renamed it.
	published *lock.Resource

	model.Names
	notes []string
}

func newClaim(cfg *config.Config, mode tf.Mode, name string, published *lock.Resource) *claim {
	cl := &claim{typeKey: typeKey{mode, name}, version: cfg.API.Version}
	if published != nil {
		cl.service = published.Service
	} else if cfg.API.Grouping == config.GroupingService {
		cl.service = naming.Service(name)
	}
	own := matchingRules(&cfg.Resources, name)
	if mode == tf.Data {
		// A data source is named after the resource of the same type.
		for _, rule := range own {
			cl.service, cl.stem = cmp.Or(rule.Group, cl.service), cmp.Or(rule.Kind, cl.stem)
		}
		own, cl.suffix = matchingRules(&cfg.DataSources, name), naming.LookupSuffix
	}
	for _, rule := range own {
		cl.service, cl.version = cmp.Or(rule.Group, cl.service), cmp.Or(rule.Version, cl.version)
		if rule.Kind != "" {
			cl.stem, cl.kindRule = strings.TrimSuffix(rule.Kind, cl.suffix), &rule
		}
		if rule.Plural != "" {
			cl.pluralRule = &rule
		}
	}
	if published != nil && published.Service == cl.service && (cl.stem == "" || cl.stem+cl.suffix == published.Kind) {
		cl.published, cl.stem = published, strings.TrimSuffix(published.Kind, cl.suffix)
	}
	if cl.stem == "" {
		cl.stem = naming.Kind(name, cl.service)
	}
	return cl
}

// allocateKinds serves the kinds that jetway.yaml asks for, then the published
// ones, then those that can have their natural name, then the rest.
func allocateKinds(p *model.Provider, claims []*claim) {
	kinds := naming.Space{Fold: true}
	owners := map[string]string{}
	take := func(cl *claim) bool {
		kind := cl.stem + cl.suffix
		if naming.KindFault(kind) != "" || !kinds.Take(kind) {
			return false
		}
		cl.Kind, owners[strings.ToLower(kind)] = kind, cl.name
		return true
	}
	fault := func(kind string) string {
		return cmp.Or(naming.KindFault(kind), "is taken by "+cmp.Or(owners[strings.ToLower(kind)], "another type"))
	}

	for _, cl := range claims {
		if cl.kindRule != nil && !take(cl) {
			kind := cl.stem + cl.suffix
			p.Mistakes.Addf(cl.kindRule.Pattern.Pos, "the kind %s for %s %s", kind, cl.name, fault(kind))
		}
	}
	for _, cl := range claims {
		if cl.Kind == "" && cl.published != nil && !take(cl) {
			cl.published = nil
		}
	}
	for _, cl := range claims {
		if cl.Kind == "" {
			take(cl)
		}
	}
	for _, cl := range claims {
		if cl.Kind == "" {
			cl.Kind = kinds.Allocate(naming.KindCandidates(cl.name, cl.stem, cl.suffix)...)
			wanted := cl.stem + cl.suffix
			cl.notes = append(cl.notes, "The kind is "+cl.Kind+", because "+wanted+" "+fault(wanted)+".")
		}
	}
}

// allocatePlurals fills in plurals and singulars, which share one space.
func allocatePlurals(p *model.Provider, claims []*claim) {
	var resources naming.Space
	for _, name := range []string{"providerconfig", "clusterproviderconfig"} {
		resources.Take(name)
		resources.Take(name + "s")
	}

	var regular, alreadyPlural []*claim
	for _, cl := range claims {
		switch rule := cl.pluralRule; {
		case rule != nil && resources.Take(rule.Plural):
			cl.Plural = rule.Plural
		case rule != nil:
			p.Mistakes.Addf(rule.Pattern.Pos, "the plural %s for %s is taken in its group", rule.Plural, cl.name)
		case naming.PluralCandidates(cl.Kind)[0] == strings.ToLower(cl.Kind):
			alreadyPlural = append(alreadyPlural, cl)
		default:
			regular = append(regular, cl)
		}
	}
	for _, cl := range claims {
		if cl.published == nil {
			continue
		}
		if cl.Plural == "" && resources.Take(cl.published.Plural) {
			cl.Plural = cl.published.Plural
		}
		if singular := cl.published.Singular; singular == cl.Plural || resources.Take(singular) {
			cl.Singular = singular
		}
	}
	// Registry has a better claim to "registries" than Registries has.
	for _, cl := range slices.Concat(regular, alreadyPlural) {
		if cl.Plural != "" {
			continue
		}
		candidates := naming.PluralCandidates(cl.Kind)
		if cl.Plural = resources.Allocate(candidates...); cl.Plural != candidates[0] {
			cl.notes = append(cl.notes, "The plural is "+cl.Plural+", because "+candidates[0]+" is taken in its group.")
		}
	}
	for _, cl := range claims {
		if cl.Singular != "" {
			continue
		}
		if cl.Singular = strings.ToLower(cl.Kind); !resources.Take(cl.Singular) {
			cl.Singular = cl.Plural
		}
	}
}
