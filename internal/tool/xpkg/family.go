package xpkg

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"golang.org/x/mod/semver"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/jetway-io/jetway/internal/resource/family"
)

const (
	// familyLabel makes Crossplane let the packages of a family read each other's kinds.
	familyLabel = "pkg.crossplane.io/provider-family"
	// rootLabel, on each image of a family, holds the repository that the members depend on.
	rootLabel = "io.jetway.family"
	// titleLabel holds the name of an image's package.
	titleLabel = "org.opencontainers.image.title"

	// firstVersion comes before all others, those of pre-releases included.
	firstVersion = "v0.0.0-0"
)

// A part is one package of a build: the whole provider, or a member of its family.
type part struct {
	name string
	// member is empty for the whole provider.
	member string
	// crds are the paths of its files in package/crds.
	crds []string
}

func (b *builder) familyName() string { return "provider-" + family.Root + "-" + b.config.Name }

func (b *builder) familyRepository() string { return b.Family + "/" + b.familyName() }

func (b *builder) checkFamily() error {
	if b.Family == "" {
		if b.FamilyVersion != "" {
			return errors.New("--family-version needs --family")
		}
		return nil
	}
	if repository, err := name.NewRepository(b.familyRepository(), name.WithDefaultRegistry("")); err != nil || repository.RegistryStr() == "" ||
		strings.Contains(b.familyRepository(), "//") || path.Base(b.Family) == b.familyName() {
		return fmt.Errorf("--family takes the registry and the organization that the packages go to, such as ghcr.io/acme, and not %q", b.Family)
	}
	if !semver.IsValid(cmp.Or(b.FamilyVersion, firstVersion)) {
		return fmt.Errorf("--family-version takes a version such as v2.0.0, and not %q", b.FamilyVersion)
	}
	return nil
}

// divide shares the files of package/crds out among the packages. The root of a family comes first, and
// takes any file that is not named after a group, as a generated one is.
func (b *builder) divide(crds []string) ([]part, error) {
	if b.Family == "" {
		return []part{{name: "provider-" + b.config.Name, crds: crds}}, nil
	}
	byMember := map[string][]string{}
	for _, file := range crds {
		group, _, _ := strings.Cut(filepath.Base(file), "_")
		member := family.Root
		// Either root group may lie beneath the other, as m.example.org does beneath example.org.
		roots := []string{b.config.API.Group, b.config.API.NamespacedGroup}
		for _, root := range roots {
			if service := strings.TrimSuffix(group, "."+root); service == family.Root {
				return nil, fmt.Errorf("the group %s cannot be a member of a family, whose root is called %q; rename it", group, family.Root)
			} else if service != group && !strings.Contains(service, ".") && !slices.Contains(roots, group) {
				member = family.MemberOf(group, root)
			}
		}
		byMember[member] = append(byMember[member], file)
	}
	parts := []part{{name: b.familyName(), member: family.Root, crds: byMember[family.Root]}}
	if delete(byMember, family.Root); len(byMember) == 0 {
		return nil, errors.New("all kinds are in the group of the provider configs, so a family would have no members; leave out --family")
	}
	for _, member := range slices.Sorted(maps.Keys(byMember)) {
		parts = append(parts, part{name: "provider-" + b.config.Name + "-" + member, member: member, crds: byMember[member]})
	}
	return parts, nil
}

type dependency struct {
	Provider string `json:"provider"`
	Version  string `json:"version"`
}

// memberMetadata turns the whole provider's crossplane.yaml into a member's.
func (b *builder) memberMetadata(whole []byte, p part) ([]byte, error) {
	var meta struct {
		metav1.TypeMeta `json:",inline"`
		Metadata        metav1.ObjectMeta `json:"metadata"`
		Spec            struct {
			Capabilities []string     `json:"capabilities"`
			DependsOn    []dependency `json:"dependsOn,omitempty"`
		} `json:"spec"`
	}
	if err := yaml.UnmarshalStrict(whole, &meta); err != nil {
		return nil, fmt.Errorf("cannot read crossplane.yaml: %w", err)
	}
	meta.Metadata.Name = p.name
	metav1.SetMetaDataLabel(&meta.Metadata, familyLabel, b.familyName())
	if p.member != family.Root {
		meta.Spec.DependsOn = []dependency{{b.familyRepository(), ">= " + cmp.Or(b.FamilyVersion, firstVersion)}}
	}
	return yaml.Marshal(meta)
}

// An upload is the images of one package, and where they go.
type upload struct {
	tag    name.Tag
	images []v1.Image
}

// uploads sorts the images of a file into packages. A family's members go beside its root, which comes first.
func uploads(images []v1.Image, tag name.Tag) ([]upload, error) {
	all := []upload{{tag: tag}}
	for _, image := range images {
		config, err := image.ConfigFile()
		if err != nil {
			return nil, err
		}
		root, title, to := config.Config.Labels[rootLabel], config.Config.Labels[titleLabel], tag
		if repository, err := name.NewRepository(root); root != "" && (err != nil || repository.Name() != tag.Context().Name()) {
			return nil, fmt.Errorf("it is a family whose members depend on %s; push it to %[1]s:%s, or package it with another --family", root, tag.TagStr())
		}
		if root != "" && title != path.Base(root) {
			if to, err = parseTag(strings.TrimSuffix(root, path.Base(root)) + title + ":" + tag.TagStr()); err != nil {
				return nil, err
			}
			image = mounted{image, tag}
		}
		i := slices.IndexFunc(all, func(u upload) bool { return u.tag.Name() == to.Name() })
		if i < 0 {
			i, all = len(all), append(all, upload{tag: to})
		}
		all[i].images = append(all[i].images, image)
	}
	return slices.DeleteFunc(all, func(u upload) bool { return len(u.images) == 0 }), nil
}

// A mounted image asks the registry to take its layers from another repository, before it sends them.
type mounted struct {
	v1.Image
	from name.Reference
}

func (m mounted) Layers() ([]v1.Layer, error) {
	layers, err := m.Image.Layers()
	mountable := make([]v1.Layer, len(layers))
	for i, layer := range layers {
		mountable[i] = &remote.MountableLayer{Layer: layer, Reference: m.from}
	}
	return mountable, err
}
