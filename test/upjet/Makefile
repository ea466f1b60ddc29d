# An Upjet provider for test/crossplane, which copies this folder, adds the Terraform provider and
# its schema, and runs the generator. Like a real one's, this file names the Terraform provider.
export TERRAFORM_PROVIDER_SOURCE ?= jetway-io/peer
export TERRAFORM_PROVIDER_VERSION ?= 1.0.0
