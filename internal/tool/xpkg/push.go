package xpkg

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
)

// Pushed says where a package is.
type Pushed struct {
	Reference string `json:"reference"`
	Digest    string `json:"digest"`
	// Members are the other packages of a family.
	Members []Pushed `json:"members,omitempty"`
}

// Push uploads a package or a family, with Docker's credentials. It tells progress, which
// may be nil, how many bytes of the current package are done.
func Push(ctx context.Context, file, reference string, progress func(done, total int64)) (*Pushed, error) {
	tag, err := parseTag(reference)
	if err != nil {
		return nil, err
	}
	images, err := readImages(file)
	for i := 0; err == nil && i < len(images); i++ {
		images[i], err = annotated(images[i])
	}
	var packages []upload
	if err == nil {
		packages, err = uploads(images, tag)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot push %s: %w", file, err)
	}
	pushed, err := push(ctx, packages[0].tag, packages[0].images, progress)
	if err != nil {
		return nil, err
	}
	for _, member := range packages[1:] {
		one, err := push(ctx, member.tag, member.images, progress)
		if err != nil {
			return nil, fmt.Errorf("%w\nOf the %d packages, %d are pushed, and it is safe to run again", err, len(packages), 1+len(pushed.Members))
		}
		pushed.Members = append(pushed.Members, *one)
	}
	return pushed, nil
}

func push(ctx context.Context, tag name.Tag, images []v1.Image, progress func(done, total int64)) (*Pushed, error) {
	top, err := combine(images)
	if err != nil {
		return nil, err
	}
	digest, err := top.Digest()
	if err != nil {
		return nil, err
	}
	total, err := uploadSize(images)
	if err != nil {
		return nil, err
	}

	updates, drained := make(chan v1.Update), make(chan struct{})
	go func() {
		defer close(drained)
		for update := range updates {
			if progress != nil && update.Error == nil {
				progress(update.Complete, max(update.Total, total))
			}
		}
	}()
	err = remote.Push(tag, top, append(remoteOptions(ctx), remote.WithProgress(updates))...)
	<-drained // Push has closed the channel.
	if err != nil {
		return nil, fmt.Errorf("cannot push to %s: %w", tag, explain(err, tag))
	}
	return &Pushed{Reference: tag.String(), Digest: digest.String()}, nil
}

// parseTag guesses neither a registry nor a tag. Crossplane takes only whole
// references, and a guess could publish a private package on Docker Hub.
func parseTag(reference string) (name.Tag, error) {
	const form = "write REGISTRY/REPOSITORY:TAG, such as ghcr.io/acme/provider-aws:v1.0.0"
	tag, err := name.NewTag(reference, name.WithDefaultRegistry(""), name.WithDefaultTag(""))
	switch {
	case strings.Contains(reference, "@"):
		return tag, fmt.Errorf("%q has a digest, which the package itself decides; %s", reference, form)
	case err != nil || strings.Contains(reference, "://"):
		return tag, fmt.Errorf("%q is not an image reference; %s, with the repository in lower case", reference, form)
	case tag.RegistryStr() == "":
		return tag, fmt.Errorf("%q names no registry; %s", reference, form)
	case tag.TagStr() == "":
		return tag, fmt.Errorf("%q has no tag; %s", reference, form)
	}
	return tag, nil
}

// annotated returns a package whose layers have their annotations. Ours do. Those
// that `crossplane xpkg build` writes have labels in their place.
func annotated(image v1.Image) (v1.Image, error) {
	manifest, manifestErr := image.Manifest()
	config, configErr := image.ConfigFile()
	layers, layersErr := image.Layers()
	switch err := errors.Join(manifestErr, configErr, layersErr); {
	case err != nil:
		return nil, err
	case slices.ContainsFunc(manifest.Layers, func(d v1.Descriptor) bool { return d.Annotations[layerAnnotation] == baseLayer }):
		return image, nil
	case !isPackage(config):
		return nil, errors.New("it is an image, but no Crossplane package; `jetway package` builds one")
	}
	additions := make([]mutate.Addendum, len(layers))
	for i, layer := range layers {
		additions[i].Layer = layer
		if role, ok := config.Config.Labels[layerAnnotation+":"+manifest.Layers[i].Digest.String()]; ok {
			additions[i].Annotations = map[string]string{layerAnnotation: role}
		}
	}
	image, err := mutate.Append(empty.Image, additions...)
	if err != nil {
		return nil, err
	}
	return mutate.ConfigFile(image, config)
}

// uploadSize counts each layer once.
func uploadSize(images []v1.Image) (int64, error) {
	var total int64
	seen := map[v1.Hash]bool{}
	for _, image := range images {
		manifest, err := image.Manifest()
		if err != nil {
			return 0, err
		}
		for _, layer := range manifest.Layers {
			if !seen[layer.Digest] {
				seen[layer.Digest] = true
				total += layer.Size
			}
		}
	}
	return total, nil
}

func remoteOptions(ctx context.Context) []remote.Option {
	return []remote.Option{remote.WithContext(ctx), remote.WithAuthFromKeychain(authn.DefaultKeychain), remote.WithUserAgent("jetway")}
}

// explain adds the remedy to a registry's refusal.
func explain(err error, ref name.Reference) error {
	if refusal, ok := errors.AsType[*transport.Error](err); ok && (refusal.StatusCode == http.StatusUnauthorized || refusal.StatusCode == http.StatusForbidden) {
		return fmt.Errorf("%w\nCheck the repository's name, and log in with `docker login %s`", err, ref.Context().RegistryStr())
	}
	return err
}
