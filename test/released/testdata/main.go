// Command provider is an author's main function, with a hook of each kind. It must
// compile, as it is, against every release and against the working tree.
package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"example.org/provider-sdk/internal/controller"
	"github.com/jetway-io/jetway/pkg/runtime"
)

func main() {
	p := controller.Provider()
	p.Hooks = runtime.Hooks{
		Resources:     map[string]runtime.ResourceHooks{"sdk_account": {Arguments: tag, ConnectionDetails: login}},
		ClusterConfig: token,
	}
	runtime.Main(p)
}

func tag(_ context.Context, object runtime.Object, arguments runtime.Values) error {
	arguments["tags"] = map[string]string{"namespace": object.Namespace}
	return nil
}

func login(_ context.Context, _ runtime.Object, attributes runtime.Values) (map[string][]byte, error) {
	return map[string][]byte{"login": fmt.Appendf(nil, "%v:%v", attributes["name"], attributes["password"])}, nil
}

func token(_ context.Context, _ runtime.Object, block runtime.Values) (time.Time, error) {
	block["token"] = os.Getenv("OUTSIDE_TOKEN")
	return time.Time{}, nil
}
