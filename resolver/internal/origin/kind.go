package origin

// A Kind names a way of fetching. It is also the source's key in the manifest and the lock.
type Kind string

// The kinds that other packages make sources of. Another kind needs no constant here.
const (
	OCI  Kind = "oci"
	Git  Kind = "git"
	Path Kind = "path"
	URL  Kind = "url"
)

// Traits say how a kind of source is written and what it can do.
// Kind, Parse and one of Explicit and Implicit are required.
type Traits struct {
	Kind Kind

	// Explicit reports whether an argument names this kind outright, as by a prefix.
	Explicit func(spelled string) bool
	// Implicit reports whether an argument has this kind's shape. It is asked,
	// in the order of [Kinds], only about arguments that are explicit for no kind.
	Implicit func(spelled string) bool
	// Parse reads an argument that Explicit or Implicit accepted.
	Parse func(spelled string) (Typed, error)
	// Check refuses a source that is malformed or unsafe to fetch.
	Check func(Source) error

	Registry    bool // a location is one skill in a namespace, with published versions; otherwise it is a tree of skills
	Refs        bool // it can follow a named ref
	VersionTags bool // a range selects one of the tags that version the whole tree
	OnDisk      bool // a location is a path on this machine, so it may be linked and have no hash
	URLs        bool // a location may be a URL, which has a host and may hold a credential
	Sites       bool // a location that is no archive is an index of skills, with none at its root

	// DirKey is the key of [Source.Dir] in the manifest and the lock, if it is
	// not "skill". It may be the name of a kind that comes later in [Kinds].
	DirKey string
	// ReadLocation and WriteLocation convert from and to the spelling in those files.
	ReadLocation, WriteLocation func(string) string
	// MissingPin names what a locked pin lacks besides its hash, or returns "".
	MissingPin func(Pin) string

	// CredentialAdvice says how to supply a credential, other than in the address.
	CredentialAdvice func(Source) string
	// IncompleteHint says how to get the files that a skill lacks, or returns ""
	// if only its publisher can help.
	IncompleteHint func(Source) string
}

var (
	registered []*Traits
	noTraits   Traits
)

// Register adds a kind. Package source calls it for each row of its table, during initialization.
func Register(traits *Traits) { registered = append(registered, traits) }

// Kinds lists every kind, in the order of registration. The result must not be changed.
func Kinds() []*Traits { return registered }

// Traits tells what s can do. The zero Source can do nothing.
func (s Source) Traits() *Traits {
	for _, traits := range registered {
		if traits.Kind == s.Kind {
			return traits
		}
	}
	return &noTraits
}
