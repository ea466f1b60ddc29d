package apis

import xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"

// Condition types, beside Crossplane's Ready and Synced. Synced is False
// whenever Accepted, ResolvedRefs or Applied is False for a reason that needs
// a person.
const (
	// TypeAccepted says whether the spec and its provider config are usable.
	TypeAccepted xpv2.ConditionType = "Accepted"
	// TypeResolvedRefs says whether every value from another object was found.
	TypeResolvedRefs xpv2.ConditionType = "ResolvedRefs"
	// TypeApplied says whether all that the policies allow has been done.
	TypeApplied xpv2.ConditionType = "Applied"
	// TypeDrifted says whether the external resource differs from the spec.
	TypeDrifted xpv2.ConditionType = "Drifted"
	// TypeUntracked is present, and True, while the object may have left a second
	// external resource behind. Its reason is Reappeared or CreateOutcomeUnknown.
	TypeUntracked xpv2.ConditionType = "Untracked"
	// TypeIsolated is present, and True, on a resource that has crashed the Terraform
	// provider, and so gets a process of its own. Its reason is PluginCrashed.
	TypeIsolated xpv2.ConditionType = "Isolated"
	// TypeHeld is present, and True, on a provider config whose resources are not
	// created again or forgotten. Its reason is ConfigChanged or MassAbsence.
	TypeHeld xpv2.ConditionType = "Held"
)

// The condition types that kstatus reads. One of them is present, and True, while
// the spec has not taken effect. It repeats the reason of the condition that is False.
const (
	// TypeReconciling says that the provider is working, waiting or trying again.
	TypeReconciling xpv2.ConditionType = "Reconciling"
	// TypeStalled says that nothing will change until a person acts.
	TypeStalled xpv2.ConditionType = "Stalled"
)

// Reasons of the Accepted condition.
const (
	// ReasonAccepted applies when nothing is wrong with the spec or its config.
	ReasonAccepted xpv2.ConditionReason = "Accepted"
	// ReasonInvalidConfiguration applies when the runtime or the Terraform
	// provider rejects the spec or an annotation.
	ReasonInvalidConfiguration xpv2.ConditionReason = "InvalidConfiguration"
	// ReasonProviderConfigNotFound applies when the named config does not exist.
	ReasonProviderConfigNotFound xpv2.ConditionReason = "ProviderConfigNotFound"
	// ReasonProviderConfigInvalid applies when the config cannot be resolved,
	// or the Terraform provider refuses to start with it.
	ReasonProviderConfigInvalid xpv2.ConditionReason = "ProviderConfigInvalid"
	// ReasonNotPermitted applies when the object may not use its config, one of
	// the config's arguments, or its connection Secret.
	ReasonNotPermitted xpv2.ConditionReason = "NotPermitted"
)

// Reasons of the ResolvedRefs condition.
const (
	// ReasonResolvedRefs applies when every value was found.
	ReasonResolvedRefs xpv2.ConditionReason = "ResolvedRefs"
	// ReasonRefNotFound applies when an object, key or selector match is missing.
	ReasonRefNotFound xpv2.ConditionReason = "RefNotFound"
	// ReasonRefNotReady applies when an object exists but has no value yet.
	ReasonRefNotReady xpv2.ConditionReason = "RefNotReady"
	// ReasonRefNotPermitted applies when the object is in another namespace, is
	// a state Secret, or cannot be read with the provider's RBAC.
	ReasonRefNotPermitted xpv2.ConditionReason = "RefNotPermitted"
	// ReasonRefCycle applies when resources wait for each other.
	ReasonRefCycle xpv2.ConditionReason = "RefCycle"
)

// Reasons of the Applied condition.
const (
	// ReasonApplied applies when nothing that the policies allow is left to do.
	ReasonApplied xpv2.ConditionReason = "Applied"
	// ReasonInProgress applies while a create, update or delete runs.
	ReasonInProgress xpv2.ConditionReason = "InProgress"
	// ReasonApplyFailed applies from a failed change until one succeeds or none
	// is needed.
	ReasonApplyFailed xpv2.ConditionReason = "ApplyFailed"
	// ReasonReplacementRequired applies when a change would destroy the
	// resource, and that is not allowed.
	ReasonReplacementRequired xpv2.ConditionReason = "ReplacementRequired"
	// ReasonApprovalRequired applies while a plan waits for its approval.
	ReasonApprovalRequired xpv2.ConditionReason = "ApprovalRequired"
	// ReasonNotConverging applies when the same difference outlives an apply.
	ReasonNotConverging xpv2.ConditionReason = "NotConverging"
	// ReasonCreateOutcomeUnknown applies when a create was cut off, and nothing
	// can tell whether it made the resource.
	ReasonCreateOutcomeUnknown xpv2.ConditionReason = "CreateOutcomeUnknown"
	// ReasonImportFailed applies when the resource that the external name asks
	// for cannot be adopted.
	ReasonImportFailed xpv2.ConditionReason = "ImportFailed"
	// ReasonStateLost applies when the object had a state Secret that is gone.
	ReasonStateLost xpv2.ConditionReason = "StateLost"
	// ReasonStateConflict applies when the state under the object's name
	// belongs to an earlier, unrelated object, or when the manifests of another
	// resource were applied over the object's own.
	ReasonStateConflict xpv2.ConditionReason = "StateConflict"
	// ReasonStateUnreadable applies when the state is corrupt, or was written
	// by a newer release.
	ReasonStateUnreadable xpv2.ConditionReason = "StateUnreadable"
	// ReasonInUse applies while a deletion waits for the object's users to go.
	ReasonInUse xpv2.ConditionReason = "InUse"
	// ReasonConfigChanged applies when the resource is not found through a config
	// that has changed, and may now lead to another place.
	ReasonConfigChanged xpv2.ConditionReason = "ConfigChanged"
	// ReasonMassAbsence applies when the resource is not found, and neither are
	// others of its config.
	ReasonMassAbsence xpv2.ConditionReason = "MassAbsence"
	// ReasonAlreadyManaged applies when another object manages the resource.
	ReasonAlreadyManaged xpv2.ConditionReason = "AlreadyManaged"
	// ReasonAdoptionUnconfirmed applies while a deletion waits for a person,
	// because the adopted resource has never matched the spec.
	ReasonAdoptionUnconfirmed xpv2.ConditionReason = "AdoptionUnconfirmed"
	// ReasonRecurringDrift applies when drift comes back after each repair.
	ReasonRecurringDrift xpv2.ConditionReason = "RecurringDrift"
	// ReasonWriteOnlyNotSent applies when a write-only value is not known to have
	// been sent, and the Terraform provider plans no change that would send it.
	ReasonWriteOnlyNotSent xpv2.ConditionReason = "WriteOnlyNotSent"
)

// ReasonReappeared is the reason of the Untracked condition when a resource
// that was given up as gone has been found again.
const ReasonReappeared xpv2.ConditionReason = "Reappeared"

// ReasonUntracked stands in status.reason for the Untracked condition, whatever its own reason.
const ReasonUntracked xpv2.ConditionReason = "Untracked"

// ReasonPluginCrashed is the reason of the Isolated condition.
const ReasonPluginCrashed xpv2.ConditionReason = "PluginCrashed"

// ReasonConfigured is the reason of a provider config's Ready condition once the Terraform
// provider has taken the config, until a call shows whether its server answers.
const ReasonConfigured xpv2.ConditionReason = "Configured"

// Reasons of the Drifted condition.
const (
	// ReasonDriftDetected applies while the resource differs from the spec.
	ReasonDriftDetected xpv2.ConditionReason = "DriftDetected"
	// ReasonNoDrift applies when the last observation found no difference.
	ReasonNoDrift xpv2.ConditionReason = "NoDrift"
)
