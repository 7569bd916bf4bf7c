package device

// Truth is an answer that may not be known. Of several, the least is their "and".
type Truth uint8

// The answers.
const (
	No Truth = iota
	Maybe
	Yes
)

// Doubt says why an answer is Maybe. Its zero value is no doubt.
type Doubt struct {
	Kind DoubtKind
	// Selector is the expression, and Error what CEL says of it, for the two kinds that are about a selector.
	// Both are text from the cluster.
	Selector, Error string
}

// DoubtKind is something that an allocation had to pass over.
type DoubtKind uint8

// The kinds of doubt, the gravest first.
const (
	NoDoubt DoubtKind = iota
	// SelectorFails is an error on some device, such as a missing attribute. The scheduler gives up on the pod if it comes to that device.
	SelectorFails
	// SelectorUnsupported is a selector that does not compile, or meets a type of attribute that came after this release.
	// A later scheduler may understand it.
	SelectorUnsupported
	// TooManyCombinations is a search that was given up.
	TooManyCombinations
	// UncertainDevice is in a pool that is only partly published, or a DeviceTaintRule may select it.
	UncertainDevice
	// PartitionedDevice consumes a counter that its pool does not publish, or has compatibility groups.
	PartitionedDevice
	// UncheckedRequest has a derived attribute, or asks in a way that came after this release.
	UncheckedRequest
	// UncheckedConstraint is on a list, on a derived attribute, or of a kind that came after this release.
	UncheckedConstraint
)

// KnowsWhichMatch is true if the doubt is only whether the matching devices would be enough.
func (k DoubtKind) KnowsWhichMatch() bool { return k >= PartitionedDevice }
