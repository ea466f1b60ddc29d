//go:build !race

package testbed

const raceEnabled, raceSuffix = "false", ""
