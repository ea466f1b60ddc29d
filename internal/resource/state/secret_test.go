package state

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"os"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/pkg/apis"
)

var fixtureKey = Key{Group: "random.m.jetway.io", Kind: "Password", Namespace: "team-a", Name: "db"}

func fixtureRecord() *Record {
	at := time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)
	return &Record{
		ID: "stateid", UID: "uid-1", Salt: "salt", Config: ConfigRef{Kind: "ClusterProviderConfig", Name: "default"},
		Instance: &tf.Instance{
			ProviderVersion: "3.9.0", SchemaVersion: 3, Attributes: json.RawMessage(`{"id":"none","length":9007199254740993}`),
			Private: []byte("private"), Identity: json.RawMessage(`{"name":"a"}`), IdentityVersion: 1, Tainted: true,
		},
		CreatedAt: at, Recovered: true, References: []apis.ResolvedReference{{Path: "owner", APIVersion: "g/v1", Kind: "Role", Name: "r", Value: "v"}},
		ExternalName: "new", FormerExternalName: "old", BoundName: "bound",
		Serial: 7, Claim: "claim", Creating: &Intent{ID: "intent", Query: tf.Query{ImportID: "import"}, At: at}, Replacing: "digest",
		Settled:   &Baseline{Inputs: "in", Observed: "seen", At: at},
		Attempt:   &Attempt{Inputs: "in", Count: 2, At: at, Created: true, Error: "boom"},
		WriteOnly: map[string]WriteOnly{"key_wo": {Digest: "digest", Version: 4}}, SecretPatterns: []string{"tags.token"},
	}
}

func fixtureSecret(t *testing.T) *corev1.Secret {
	t.Helper()
	return readSecret(t, "testdata/format1.yaml")
}

func readSecret(t *testing.T, file string) *corev1.Secret {
	t.Helper()
	data, err := os.ReadFile(file)
	secret := &corev1.Secret{}
	if err := errors.Join(err, yaml.UnmarshalStrict(data, secret)); err != nil {
		t.Fatal(err)
	}
	return secret
}

func TestFormatOneOpensWhole(t *testing.T) {
	secret := fixtureSecret(t)
	got, err := decode(secret, nil)
	if err := errors.Join(checkFormat(secret), err); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(fixtureRecord(), got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestSecretsKeepTheirNameAndMetadata(t *testing.T) {
	head, _, err := encode("random", fixtureKey, fixtureRecord())
	if err != nil {
		t.Fatal(err)
	}
	want := fixtureSecret(t).ObjectMeta
	want.Finalizers = []string{"jetway.io/state"}
	if diff := cmp.Diff(want, head.ObjectMeta); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if key, ok := parseKey(head.Annotations[apis.AnnotationStateOf]); !ok || key != fixtureKey {
		t.Errorf("the Secret names %v", key)
	}
}

func TestLargeStateIsSplitAndJoined(t *testing.T) {
	want := fixtureRecord()
	want.Instance.Private = make([]byte, 3<<20)
	_, _ = rand.Read(want.Instance.Private) // It never fails.
	head, parts, err := encode("random", fixtureKey, want)
	if err != nil || len(parts) < 3 || len(partNames(head)) != len(parts) {
		t.Fatalf("got %d parts, %v", len(parts), err)
	}
	for _, secret := range append(parts, head) {
		if size := len(secret.Data[dataKey]) + len(secret.Data[partsKey]); size > corev1.MaxSecretSize {
			t.Errorf("%s holds %d bytes", secret.Name, size)
		}
	}
	if got, err := decode(head, parts); err != nil || !bytes.Equal(want.Instance.Private, got.Instance.Private) {
		t.Errorf("the state changed on the way: %v", err)
	}
	if _, err := decode(head, parts[1:]); err == nil {
		t.Error("state that lacks a part was read")
	}
}

func TestDamagedStateIsUnreadable(t *testing.T) {
	for name, damage := range map[string]func(*corev1.Secret){
		"a newer format": func(s *corev1.Secret) { s.Annotations[apis.AnnotationStateFormat] = "2" },
		"no format":      func(s *corev1.Secret) { s.Annotations = nil },
		"no data":        func(s *corev1.Secret) { s.Data = nil },
		"cut short":      func(s *corev1.Secret) { s.Data[dataKey] = s.Data[dataKey][:len(s.Data[dataKey])-1] },
		"a flipped bit":  func(s *corev1.Secret) { s.Data[dataKey][50] ^= 1 },
	} {
		secret := fixtureSecret(t)
		damage(secret)
		_, err := decode(secret, nil)
		if _, ok := errors.AsType[*UnreadableError](errors.Join(checkFormat(secret), err)); !ok {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
