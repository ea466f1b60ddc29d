package apis

import xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"

// TypeIsolated is present, and True, on a resource that has crashed the Terraform provider,
// and so gets a process of its own.
const TypeIsolated xpv2.ConditionType = "Isolated"

// ReasonPluginCrashed is the reason of the Isolated condition.
const ReasonPluginCrashed xpv2.ConditionReason = "PluginCrashed"

// ReasonConfigured is the reason of a provider config's Ready condition once the Terraform
// provider has taken the config, until a call shows whether its server answers.
const ReasonConfigured xpv2.ConditionReason = "Configured"
