// Command provider is the Crossplane provider for hashicorp/aws.
package main

import (
	"github.com/jetway-io/jetway/generated/aws/internal/controller"
	"github.com/jetway-io/jetway/pkg/runtime"
)

func main() {
	runtime.Main(controller.Provider())
}
