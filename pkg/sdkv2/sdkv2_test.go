package sdkv2_test

import (
	"bytes"
	"testing"

	sdk "github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/jetway-io/jetway/internal/tf/schema"
	"github.com/jetway-io/jetway/pkg/sdkv2"
)

func TestTheFileKeepsWhatOnlyTheSourceKnows(t *testing.T) {
	p := &sdk.Provider{ResourcesMap: map[string]*sdk.Resource{"x_disk": {Schema: map[string]*sdk.Schema{
		"size": {Type: sdk.TypeInt, Required: true, ForceNew: true},
	}}}}
	var file bytes.Buffer
	if err := sdkv2.WriteSchema(&file, "not an address", p); err == nil || file.Len() > 0 {
		t.Fatalf("a bad source gave the error %v and %d bytes", err, file.Len())
	}
	if err := sdkv2.WriteSchema(&file, "example/x", p); err != nil {
		t.Fatal(err)
	}
	tree, err := schema.Read(&file, "example/x")
	if err != nil {
		t.Fatal(err)
	}
	if size := tree.Resources["x_disk"].Fields.Get("size"); size.Type.Kind != schema.Integer || size.Facts == nil || !size.Facts.ForceNew {
		t.Errorf("size is %+v of the kind %v, want a force-new integer", size, size.Type.Kind)
	}
}
