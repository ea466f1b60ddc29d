// Package features names what Upjet's generated controllers ask about.
package features

import "github.com/crossplane/crossplane-runtime/v2/pkg/feature"

// EnableBetaManagementPolicies turns management policies on.
const EnableBetaManagementPolicies = feature.EnableBetaManagementPolicies
