// Command provider is the Crossplane provider for cyrilgdn/postgresql.
package main

import (
	"github.com/jetway-io/jetway/generated/postgresql/internal/controller"
	"github.com/jetway-io/jetway/pkg/runtime"
)

func main() {
	runtime.Main(controller.Provider())
}
