// Package family says how a provider divides into packages: one member for each API
// group, in both scopes. All members run the same program.
package family

import "strings"

// Root is the member that has the provider configs, and any other kinds of their group.
const Root = "family"

// Variable tells the program which member it is.
const Variable = "JETWAY_MEMBER"

// MemberOf returns the member that has an API group. configGroup is that of the provider configs in the same scope.
func MemberOf(group, configGroup string) string {
	if service, ok := strings.CutSuffix(group, "."+configGroup); ok {
		return service
	}
	return Root
}
