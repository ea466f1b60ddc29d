package schema

import (
	"encoding/json"

	tfjson "github.com/hashicorp/terraform-json"
)

// These types are the parts of `terraform providers schema -json` that we use, and
// what Write adds to them: provider_version, facts, the type "integer", and a fourth
// element of an object type that lists its sensitive members.
//
// They stand in for terraform-json's ProviderSchemas, which has no room for those
// additions, and whose cty types refuse the last two. Its errors do not name the
// field at fault, and it orders keys otherwise, which would change every snapshot.
// It is also slower: on AWS it takes about a tenth of the generator's time, which
// is over twice what Read takes.

type documentJSON struct {
	FormatVersion string                   `json:"format_version"`
	Providers     map[string]*providerJSON `json:"provider_schemas"`
}

type providerJSON struct {
	Version     string                   `json:"provider_version,omitempty"`
	Config      *resourceJSON            `json:"provider,omitempty"`
	Resources   map[string]*resourceJSON `json:"resource_schemas,omitempty"`
	DataSources map[string]*resourceJSON `json:"data_source_schemas,omitempty"`

	Ephemerals  namesJSON `json:"ephemeral_resource_schemas,omitempty"`
	Actions     namesJSON `json:"action_schemas,omitempty"`
	Functions   namesJSON `json:"functions,omitempty"`
	StateStores namesJSON `json:"state_store_schemas,omitempty"`
}

// A namesJSON keeps the keys of an object, and nothing of its values.
type namesJSON map[string]struct{}

func (p *providerJSON) extras() map[Extra]*namesJSON {
	return map[Extra]*namesJSON{Ephemeral: &p.Ephemerals, Action: &p.Actions, Function: &p.Functions, StateStore: &p.StateStores}
}

type resourceJSON struct {
	Version int64      `json:"version,omitempty"`
	Block   *blockJSON `json:"block"`
}

type blockJSON struct {
	Attributes  map[string]*attributeJSON `json:"attributes,omitempty"`
	Blocks      map[string]*blockTypeJSON `json:"block_types,omitempty"`
	Description string                    `json:"description,omitempty"`
	Deprecated  bool                      `json:"deprecated,omitempty"`
}

type blockTypeJSON struct {
	Nesting  tfjson.SchemaNestingMode `json:"nesting_mode"`
	Block    *blockJSON               `json:"block"`
	MinItems int                      `json:"min_items,omitempty"`
	MaxItems int                      `json:"max_items,omitempty"`
	Facts    *Facts                   `json:"facts,omitempty"`

	// Only SDKv2 input knows these of a block.
	Computed  bool `json:"computed,omitempty"`
	Sensitive bool `json:"sensitive,omitempty"`
}

type attributeJSON struct {
	Type        json.RawMessage `json:"type,omitempty"`
	Nested      *nestedTypeJSON `json:"nested_type,omitempty"`
	Description string          `json:"description,omitempty"`
	Required    bool            `json:"required,omitempty"`
	Optional    bool            `json:"optional,omitempty"`
	Computed    bool            `json:"computed,omitempty"`
	Sensitive   bool            `json:"sensitive,omitempty"`
	WriteOnly   bool            `json:"write_only,omitempty"`
	Deprecated  bool            `json:"deprecated,omitempty"`
	Facts       *Facts          `json:"facts,omitempty"`

	// Only SDKv2 input knows these of a plain attribute.
	MinItems int `json:"min_items,omitempty"`
	MaxItems int `json:"max_items,omitempty"`
}

type nestedTypeJSON struct {
	Nesting    tfjson.SchemaNestingMode  `json:"nesting_mode"`
	Attributes map[string]*attributeJSON `json:"attributes,omitempty"`
	MinItems   int                       `json:"min_items,omitempty"`
	MaxItems   int                       `json:"max_items,omitempty"`
}
