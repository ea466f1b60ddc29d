package cluster

// Encoded returns the kind's descriptor as the generator wrote it.
func (k *ManagedKind) Encoded() string { return k.encoded }

// OpenReferences reports whether a reference may name any namespace, whatever that allows.
func (c *Cluster) OpenReferences() bool { return c.options.OpenReferences }
