package dev

import (
	"fmt"
	"strings"
	"testing"

	"github.com/jetway-io/jetway/internal/testing/check"
)

func TestAWarningAtStartIsShown(t *testing.T) {
	var screen strings.Builder
	fmt.Fprint(&logPrinter{out: &screen}, `{"level": "info", "msg": "Starting"}
{"level": "info", "msg": "Check the source", "warning": "It is unsigned."}
`)
	_, afterTime, _ := strings.Cut(screen.String(), " ")
	check.Equal(t, "the output", afterTime, "provider: Check the source: It is unsigned.\n")
}
