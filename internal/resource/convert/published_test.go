package convert_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/tf"
)

// published is a kind whose API has stayed while Terraform's side changed.
const published = `{"format":1,"type":"x_thing","mode":"managed","types":[
{"kind":"string"},
{"kind":"string","shownAs":"bool"},
{"kind":"string","shownAs":"number"},
{"kind":"number","shownAs":"string"},
{"kind":"list","single":true,"elem":0},
{"kind":"object","listed":true,"ignored":["size"],"fields":[{"name":"image_id","json":"imageId","optional":true,"type":0}]},
{"kind":"object","ignored":["legacy","legacyRef"],"fields":[{"name":"on","json":"on","optional":true,"type":1},{"name":"ttl","json":"ttl","optional":true,"type":2},{"name":"port","json":"port","computed":true,"type":3},{"name":"zones","json":"zone","optional":true,"type":4},{"name":"boot","json":"boot","optional":true,"type":5}]}
]}`

type witness struct {
	convert.Resolver
	places []string
}

func (w *witness) Ignoring(at string) { w.places = append(w.places, at) }

func publishedRoot(t *testing.T) *descriptor.Type {
	t.Helper()
	r, err := descriptor.Decode(published)
	if err != nil {
		t.Fatal(err)
	}
	return r.Root
}

func decoded(t *testing.T, text string) tf.Object {
	t.Helper()
	v, err := tf.DecodeJSON([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return v.(tf.Object)
}

func TestPublishedInputsAreConverted(t *testing.T) {
	root, w := publishedRoot(t), &witness{}
	spec := `{"on":false,"ttl":9007199254740993,"zone":"a","boot":[{"imageId":"i","size":1}],"legacyRef":{"name":"x"}}`
	got, err := convert.FromAPI(root, decoded(t, spec), "spec", w)
	if want := `{"boot":{"image_id":"i"},"on":"false","ttl":"9007199254740993","zones":["a"]}`; err != nil || convert.Display(got) != want {
		t.Errorf("got %s, %v; want %s", convert.Display(got), err, want)
	}
	if want := []string{"spec.boot[0].size", "spec.legacyRef"}; !slices.Equal(w.places, want) {
		t.Errorf("told of %v, want %v", w.places, want)
	}

	if got, err := convert.FromAPI(root, decoded(t, `{"boot":[]}`), "spec", w); err != nil || len(got) != 0 {
		t.Errorf("an empty list gives %v, %v; want no object", got, err)
	}
	if _, err := convert.FromAPI(root, decoded(t, `{"boot":[{},{}]}`), "spec", w); err == nil || !strings.Contains(err.Error(), "spec.boot: takes one item") {
		t.Errorf("two items give %v", err)
	}
	if got, err := convert.FromValue(root.Field("zones").Type, "a", "spec"); err != nil || convert.Display(got) != `["a"]` {
		t.Errorf("text for a published string gives %v, %v", got, err)
	}
}

func TestPublishedOutputsAreConverted(t *testing.T) {
	root := publishedRoot(t)
	for values, want := range map[string]string{
		`{"on":"true","ttl":"5","port":80,"zones":["a"],"boot":{"image_id":"i"}}`: `{"boot":[{"imageId":"i"}],"on":true,"port":"80","ttl":5,"zone":"a"}`,
		// The API server would refuse the whole status for one value of the wrong type.
		`{"on":"","ttl":"true","zones":[]}`: `{}`,
	} {
		if got := convert.Display(convert.ToAPI(root, decoded(t, values), convert.Secrecy{})); got != want {
			t.Errorf("%s shows as %s, want %s", values, got, want)
		}
	}
}

func TestPublishedPathsStillLead(t *testing.T) {
	root := publishedRoot(t)
	path, _, err := convert.ParsePath(root, "boot[0].imageId", "at")
	if err != nil || path.String() != "boot.image_id" || convert.APIPath(root, "", path) != "boot[0].imageId" {
		t.Errorf("got %s, spelled %s, %v", path, convert.APIPath(root, "", path), err)
	}
	if got := convert.GetAPI(root, decoded(t, `{"boot":[{"imageId":"i"}]}`), path); got != "i" {
		t.Errorf("the path finds %v in a status", got)
	}
	for _, text := range []string{"legacy", "legacy.inner", "boot[0].size"} {
		if _, _, err := convert.ParsePath(root, text, "at"); !errors.Is(err, convert.ErrIgnored) {
			t.Errorf("%s gives %v, want it ignored", text, err)
		}
	}
	if _, _, err := convert.ParsePath(root, "boot[1].imageId", "at"); err == nil {
		t.Error("a second item was accepted")
	}
}
