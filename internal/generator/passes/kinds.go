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
	published := map[typeKey]*lock.Resource{}
	if p.Lock != nil && p.Lock.Grouping == string(p.Config.API.Grouping) {
		for _, r := range p.Lock.Resources {
			published[typeKey{r.Mode, r.Type}] = r
		}
	}
	byService := map[string][]*nameRequest{"": nil}
	for _, c := range typeSets(p) {
		for _, name := range c.names() {
			req := newNameRequest(p.Config, c.mode, name, published[typeKey{c.mode, name}])
			byService[req.service] = append(byService[req.service], req)
		}
	}

	var folders naming.Space
	for _, service := range slices.Sorted(maps.Keys(byService)) {
		group := &model.Group{Service: service, Folder: folders.Allocate(naming.FolderCandidate(service)), API: &p.Config.API}
		if service == "" {
			p.Block.Group, p.Block.Kind = groupAt(p, group, p.Config.Provider.Version), "ProviderConfig"
			p.Block.Group.Resources = append(p.Block.Group.Resources, p.Block)
		}
		requests := byService[service]
		allocateKinds(p, requests)
		allocatePlurals(p, requests)
		for _, req := range requests {
			if r := p.Resource(req.mode, req.name); r != nil {
				r.Group, r.Names = groupAt(p, group, req.version), req.Names
				r.Notes = append(r.Notes, req.notes...)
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
	g := base.At(version)
	p.Groups = append(p.Groups, g)
	return g
}

type typeKey struct {
	mode tf.Mode
	name string
}

// A nameRequest is what one Terraform type would like to be called.
type nameRequest struct {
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

func newNameRequest(cfg *config.Config, mode tf.Mode, name string, published *lock.Resource) *nameRequest {
	req := &nameRequest{typeKey: typeKey{mode, name}, version: cfg.API.Version}
	if published != nil {
		if req.service = published.Service; cfg.Upjet() {
			req.version = published.Versions[0]
		}
	} else if cfg.API.Grouping == config.GroupingService {
		req.service = naming.Service(name)
	}
	own := matchingRules(&cfg.Resources, name)
	if mode == tf.Data {
		// A data source is named after the resource of the same type.
		for _, rule := range own {
			req.service, req.stem = cmp.Or(rule.Group, req.service), cmp.Or(rule.Kind, req.stem)
		}
		own, req.suffix = matchingRules(&cfg.DataSources, name), naming.LookupSuffix
	}
	for _, rule := range own {
		req.service, req.version = cmp.Or(rule.Group, req.service), cmp.Or(rule.Version, req.version)
		if rule.Kind != "" {
			req.stem, req.kindRule = strings.TrimSuffix(rule.Kind, req.suffix), &rule
		}
		if rule.Plural != "" {
			req.pluralRule = &rule
		}
	}
	if published != nil && published.Service == req.service && (req.stem == "" || req.stem+req.suffix == published.Kind) {
		req.published, req.stem = published, strings.TrimSuffix(published.Kind, req.suffix)
	}
	if req.stem == "" {
		req.stem = naming.Kind(name, req.service)
	}
	return req
}

// allocateKinds serves the kinds that jetway.yaml asks for, then the published
// ones, then those that can have their natural name, then the rest.
func allocateKinds(p *model.Provider, requests []*nameRequest) {
	kinds := naming.Space{Fold: true}
	owners := map[string]string{}
	take := func(req *nameRequest) bool {
		kind := req.stem + req.suffix
		// Upjet publishes kinds that end in List.
		kept := req.published != nil && p.Config.Upjet() && strings.HasSuffix(kind, "List")
		if naming.KindFault(kind) != "" && !kept || !kinds.Take(kind) {
			return false
		}
		if kept {
			kinds.Take(strings.TrimSuffix(kind, "List")) // Its list would have the same name.
		}
		req.Kind, owners[strings.ToLower(kind)] = kind, req.name
		return true
	}
	fault := func(kind string) string {
		return cmp.Or(naming.KindFault(kind), "is taken by "+cmp.Or(owners[strings.ToLower(kind)], "another type"))
	}

	for _, req := range requests {
		if req.kindRule != nil && !take(req) {
			kind := req.stem + req.suffix
			p.Mistakes.Addf(req.kindRule.Pattern.Pos, "the kind %s for %s %s", kind, req.name, fault(kind))
		}
	}
	for _, req := range requests {
		if req.Kind == "" && req.published != nil && !take(req) {
			req.published = nil
		}
	}
	for _, req := range requests {
		if req.Kind == "" {
			if req.service == "" && strings.EqualFold(req.stem+req.suffix, previewNames.Kind) {
				req.stem += "Resource"
				req.notes = append(req.notes, "The kind "+previewNames.Kind+" is reserved in the group of the provider configs.")
			}
			take(req)
		}
	}
	for _, req := range requests {
		if req.Kind == "" {
			req.Kind = kinds.Allocate(naming.KindCandidates(req.name, req.stem, req.suffix)...)
			wanted := req.stem + req.suffix
			req.notes = append(req.notes, "The kind is "+req.Kind+", because "+wanted+" "+fault(wanted)+".")
		}
	}
}

// allocatePlurals fills in plurals and singulars, which share one space.
func allocatePlurals(p *model.Provider, requests []*nameRequest) {
	var resources naming.Space
	for _, name := range []string{"providerconfig", "clusterproviderconfig"} {
		resources.Take(name)
		resources.Take(name + "s")
	}

	var regular, alreadyPlural []*nameRequest
	for _, req := range requests {
		switch rule := req.pluralRule; {
		case rule != nil && resources.Take(rule.Plural):
			req.Plural = rule.Plural
		case rule != nil:
			p.Mistakes.Addf(rule.Pattern.Pos, "the plural %s for %s is taken in its group", rule.Plural, req.name)
		case naming.PluralCandidates(req.Kind)[0] == strings.ToLower(req.Kind):
			alreadyPlural = append(alreadyPlural, req)
		default:
			regular = append(regular, req)
		}
	}
	for _, req := range requests {
		if req.published == nil {
			continue
		}
		if req.Plural == "" && resources.Take(req.published.Plural) {
			req.Plural = req.published.Plural
		}
		if singular := req.published.Singular; singular == req.Plural || resources.Take(singular) {
			req.Singular = singular
		}
	}
	if len(requests) > 0 && requests[0].service == "" {
		resources.Take(previewNames.Plural)
		resources.Take(previewNames.Singular)
	}
	// Registry has a better claim to "registries" than Registries has.
	for _, req := range slices.Concat(regular, alreadyPlural) {
		if req.Plural != "" {
			continue
		}
		candidates := naming.PluralCandidates(req.Kind)
		if req.Plural = resources.Allocate(candidates...); req.Plural != candidates[0] {
			req.notes = append(req.notes, "The plural is "+req.Plural+", because "+candidates[0]+" is taken in its group.")
		}
	}
	for _, req := range requests {
		if req.Singular != "" {
			continue
		}
		if req.Singular = strings.ToLower(req.Kind); !resources.Take(req.Singular) {
			req.Singular = req.Plural
		}
	}
}
