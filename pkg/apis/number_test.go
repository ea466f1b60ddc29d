package apis_test

import (
	"encoding/json"
	"math"
	"testing"

	"github.com/jetway-io/jetway/pkg/apis"
)

func TestNumbersStayExact(t *testing.T) {
	const want = `[9223372036854775807,0.25]`
	data, err := json.Marshal([]*apis.Number{apis.Int(math.MaxInt64), apis.Float(0.25)})
	if err != nil || string(data) != want {
		t.Fatalf("got %s, %v; want %s", data, err, want)
	}
	var back []apis.Number
	if err := json.Unmarshal(data, &back); err != nil {
		t.Fatal(err)
	}
	if whole, err := back[0].Int64(); err != nil || whole != math.MaxInt64 {
		t.Errorf("got %d, %v", whole, err)
	}
	if fraction, err := back[1].Float64(); err != nil || fraction != 0.25 {
		t.Errorf("got %v, %v", fraction, err)
	}
}

func TestWhatIsNoNumberIsRefused(t *testing.T) {
	if data, err := json.Marshal(apis.Number("ten")); err == nil {
		t.Errorf("it was written as %s", data)
	}
	if err := json.Unmarshal([]byte(`"ten"`), new(apis.Number)); err == nil {
		t.Error("it was read")
	}
}
