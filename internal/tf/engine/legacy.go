package engine

// Legacy reports whether the change was planned under SDKv2's type system, to which null and empty are the same. p may be nil.
func (p *Promise) Legacy() bool { return p != nil && p.legacy }
