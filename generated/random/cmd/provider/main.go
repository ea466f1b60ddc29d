// Command provider is the Crossplane provider for hashicorp/random.
package main

import (
	"github.com/jetway-io/jetway/generated/random/internal/controller"
	"github.com/jetway-io/jetway/pkg/runtime"
)

func main() {
	runtime.Main(controller.Provider())
}
