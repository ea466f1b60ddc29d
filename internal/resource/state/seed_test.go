package state

import (
	"cmp"
	"errors"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
)

func TestOnlyANewerSeedReplacesWhatTheRuntimeLeftUnchanged(t *testing.T) {
	for name, c := range map[string]struct {
		stored, seed Record
		want         string
	}{
		"the same seed":    {Record{Seeded: 5}, Record{Seeded: 5}, "stored"},
		"an older seed":    {Record{Seeded: 5}, Record{Seeded: 4}, "stored"},
		"a newer seed":     {Record{Seeded: 5}, Record{Seeded: 6}, "seed"},
		"after a change":   {Record{}, Record{Seeded: 6}, "stored"},
		"of another state": {Record{Seeded: 5}, Record{Seeded: 6, ID: "other"}, "stored"},
	} {
		c.stored.ID, c.seed.ID = "id", cmp.Or(c.seed.ID, "id")
		c.stored.ExternalName, c.seed.ExternalName = "stored", "seed"
		head, _, err := encode("random", fixtureKey, &c.stored)
		if err != nil {
			t.Fatal(err)
		}
		seed, err := Seed("random", fixtureKey, &c.seed)
		if err != nil {
			t.Fatal(err)
		}
		if alone, err := decode(seed, nil); err != nil || alone.ExternalName != "seed" || seed.Name != head.Name || seed.Data[dataKey] != nil {
			t.Errorf("%s: the seed alone reads as %+v, %v", name, alone, err)
		}
		head.Data[seedKey] = seed.Data[seedKey]
		if got, err := decode(head, nil); err != nil || got.ExternalName != c.want {
			t.Errorf("%s: got %+v, %v; want the %s record", name, got, err, c.want)
		}
		if got := contested(head, &c.stored); got != (c.seed.ID == "other") {
			t.Errorf("%s: contested is %t", name, got)
		}
	}
}

// People keep what `jetway import` printed, and apply it to later releases.
func TestASeedOfFormatOneOpensWhole(t *testing.T) {
	want := &Record{
		ID: "stateid", Salt: "salt", Config: ConfigRef{Kind: "ClusterProviderConfig", Name: "default"}, Instance: fixtureRecord().Instance,
		Seeded: 8, Unconfirmed: true, ExternalName: "name", BoundName: "bound", SecretPatterns: []string{"tags.token"},
	}
	fixture := readSecret(t, "testdata/format1-seed.yaml")
	got, err := decode(fixture, nil)
	if err := errors.Join(checkFormat(fixture), err); err != nil {
		t.Fatal(err)
	}
	if diff := gocmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	seed, err := Seed("random", fixtureKey, want)
	if err != nil {
		t.Fatal(err)
	}
	if diff := gocmp.Diff(fixture.ObjectMeta, seed.ObjectMeta); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
