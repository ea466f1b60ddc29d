package audit

import (
	"cmp"
	"encoding/json"
	"maps"
	"strconv"
	"strings"

	changelog "github.com/crossplane/crossplane-runtime/v2/apis/changelogs/proto/v1alpha1"
	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/jetway-io/jetway/internal/runtime/cluster"
	"github.com/jetway-io/jetway/internal/tf/engine"
)

// entries returns a change as the service takes it. That knows no replacement, which becomes a deletion and a creation.
func entries(provider string, c Change, snapshot *structpb.Struct) []*changelog.ChangeLogEntry {
	details := map[string]string{
		"action": string(c.Action), "cause": string(c.Cause), "namespace": c.Namespace, "terraformType": c.TerraformType, "providerConfig": c.Config,
		"fields": strings.Join(c.Fields, ", "), "drifted": strings.Join(c.Drifted, ", "), "plan": c.Plan, "approved": strconv.FormatBool(c.Approved),
	}
	maps.DeleteFunc(details, func(_, value string) bool { return value == "" })
	entry := func(operation changelog.OperationType, externalName, failure string) *changelog.ChangeLogEntry {
		e := &changelog.ChangeLogEntry{
			Timestamp: timestamppb.New(c.Finished), Provider: provider, ApiVersion: c.APIVersion, Kind: c.Kind, Name: c.Name,
			ExternalName: externalName, Operation: operation, Snapshot: snapshot, AdditionalDetails: details,
		}
		if failure != "" {
			e.ErrorMessage = new(strings.ToValidUTF8(failure, "?")) // Protobuf refuses any other.
		}
		return e
	}
	const create, update, destroy = changelog.OperationType_OPERATION_TYPE_CREATE, changelog.OperationType_OPERATION_TYPE_UPDATE, changelog.OperationType_OPERATION_TYPE_DELETE
	former := cmp.Or(c.FormerExternalName, c.ExternalName)
	switch {
	case c.Action == engine.Create:
		return []*changelog.ChangeLogEntry{entry(create, c.ExternalName, c.Error)}
	case c.Action == engine.Update:
		return []*changelog.ChangeLogEntry{entry(update, c.ExternalName, c.Error)}
	case c.Action == engine.Replace && c.Destroyed && (c.Created || c.Error != ""):
		return []*changelog.ChangeLogEntry{entry(destroy, former, ""), entry(create, c.ExternalName, c.Error)}
	}
	return []*changelog.ChangeLogEntry{entry(destroy, former, c.Error)}
}

// snapshotOf returns an object with its texts masked, and without the nulls of the fields that it does not have.
func snapshotOf(object *cluster.Managed, c Change, mask func(string) string) (*structpb.Struct, error) {
	typed := *object
	typed.APIVersion, typed.Kind = c.APIVersion, c.Kind
	text, err := json.Marshal(&typed)
	if err != nil {
		return nil, err
	}
	snapshot := &structpb.Struct{}
	if err := snapshot.UnmarshalJSON(text); err != nil {
		return nil, err
	}
	// The rest says which object it is, and a plain word that is also a password must not blur that.
	for _, part := range []*structpb.Value{snapshot.Fields["spec"], snapshot.Fields["status"], snapshot.Fields["metadata"].GetStructValue().GetFields()["annotations"]} {
		clean(part, mask)
	}
	return snapshot, nil
}

func clean(v *structpb.Value, mask func(string) string) {
	switch kind := v.GetKind().(type) {
	case *structpb.Value_StringValue:
		kind.StringValue = mask(kind.StringValue)
	case *structpb.Value_ListValue:
		for _, item := range kind.ListValue.Values {
			clean(item, mask)
		}
	case *structpb.Value_StructValue:
		members := make(map[string]*structpb.Value, len(kind.StructValue.Fields))
		for name, member := range kind.StructValue.Fields {
			if _, null := member.GetKind().(*structpb.Value_NullValue); !null {
				clean(member, mask)
				members[mask(name)] = member
			}
		}
		kind.StructValue.Fields = members
	}
}
