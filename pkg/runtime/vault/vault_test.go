package vault

import (
	"errors"
	"testing"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/pkg/runtime"
)

const writeData, writeMetadata = "POST secret/data/a/db", "POST secret/metadata/a/db"

var (
	details      = map[string][]byte{"attribute.password": []byte("new")}
	ours, theirs = fields{ownerKey: "us"}, fields{ownerKey: "them"}
	upToDate     = fields{ownerKey: "us", "attribute.password": "new"}
)

func TestPut(t *testing.T) {
	for purpose, c := range map[string]struct {
		before, want stored
		writes       []string
	}{
		"a new entry names its owner in data and metadata": {stored{}, stored{1, upToDate, ours}, []string{writeData, writeMetadata}},
		"an entry that is up to date is not written":       {stored{4, upToDate, ours}, stored{4, upToDate, ours}, nil},
		"a deleted version of ours is written again":       {stored{4, nil, ours}, stored{5, upToDate, ours}, []string{writeData}},
		"earlier details go, and others' keys stay": {
			stored{4, fields{ownerKey: "us", "attribute.password": "old", "attribute.gone": "old", "note": "kept"}, ours},
			stored{5, fields{ownerKey: "us", "attribute.password": "new", "note": "kept"}, ours}, []string{writeData},
		},
		"an interrupted write is completed, and others' metadata stays": {
			stored{1, upToDate, fields{"team": "x"}}, stored{1, upToDate, fields{ownerKey: "us", "team": "x"}}, []string{writeMetadata},
		},
	} {
		t.Run(purpose, func(t *testing.T) {
			v := &fakeVault{token: "given", entry: c.before}
			check.Must(t, New().Put(t.Context(), entryAt(t, v), details))
			check.Equal(t, "entry", v.entry, c.want)
			check.Equal(t, "writes", v.writes, c.writes)
		})
	}
}

func TestAnEntryOfOthersIsNeitherWrittenNorDeleted(t *testing.T) {
	for purpose, entry := range map[string]stored{
		"another resource's":                    {1, theirs, theirs},
		"one that a person wrote":               {1, fields{"password": "p"}, nil},
		"another resource's deleted version":    {1, nil, theirs},
		"one whose data overrules its metadata": {1, theirs, ours},
		"a deleted version that names no owner": {1, nil, nil},
	} {
		t.Run(purpose, func(t *testing.T) {
			v := &fakeVault{token: "given", entry: entry}
			e := entryAt(t, v)
			if err := New().Put(t.Context(), e, details); !errors.Is(err, runtime.ErrEntryTaken) {
				t.Errorf("got %v, want %v", err, runtime.ErrEntryTaken)
			}
			check.Must(t, New().Delete(t.Context(), e))
			check.Equal(t, "writes", v.writes, nil)
		})
	}
}

func TestPutFails(t *testing.T) {
	for purpose, c := range map[string]struct {
		vault       *fakeVault
		mount, want string
		remains     stored
	}{
		"when another writer comes between the read and the write": {
			&fakeVault{token: "given", afterRead: func(e *stored) { *e = stored{1, theirs, nil} }}, "", "check-and-set", stored{1, theirs, nil},
		},
		"on an engine of version 1":     {&fakeVault{token: "given", engineVersion: "1"}, "", "is not KV version 2", stored{}},
		"on an engine that is missing":  {&fakeVault{token: "given"}, "none", "GET none/data/a/db with 404 Not Found: no such route", stored{}},
		"with a token that Vault lacks": {&fakeVault{token: "other"}, "", "403 Forbidden: permission denied", stored{}},
	} {
		t.Run(purpose, func(t *testing.T) {
			e := entryAt(t, c.vault)
			e.Settings.Vault.Mount = c.mount
			expectError(t, New().Put(t.Context(), e, details), c.want)
			check.Equal(t, "entry", c.vault.entry, c.remains)
		})
	}
}

func TestDelete(t *testing.T) {
	destroy := []string{"DELETE secret/metadata/a/db"}
	for purpose, c := range map[string]struct {
		before stored
		writes []string
	}{
		"all versions of our entry go":         {stored{3, upToDate, ours}, destroy},
		"they go if the latest is deleted too": {stored{3, nil, ours}, destroy},
		"an absent entry is no error":          {stored{}, nil},
	} {
		t.Run(purpose, func(t *testing.T) {
			v := &fakeVault{token: "given", entry: c.before}
			check.Must(t, New().Delete(t.Context(), entryAt(t, v)))
			check.Equal(t, "entry", v.entry, stored{})
			check.Equal(t, "writes", v.writes, c.writes)
		})
	}
}

func TestMountAndPrefixComeBeforeTheNamespace(t *testing.T) {
	e := entryAt(t, &fakeVault{token: "given"})
	e.Settings.Vault.Address += "/"
	e.Settings.Vault.Mount, e.Settings.Vault.Prefix = "teams/kv", "clusters/one"
	expectError(t, New().Delete(t.Context(), e), "GET teams/kv/data/clusters/one/a/db with 404")
}
