package reads

// Key is a values key that templates reach, with the keys that they reach below it.
type Key struct {
	// Children are the keys that templates name. Any stands for those that they loop over or compute.
	Children map[string]*Key
	Any      *Key
	// Whole is true if everything below the key is used.
	Whole bool

	id   int
	self *value // the value that is just this key
}

// keyTree makes keys, numbered so that a set of them has one order.
type keyTree struct{ count int }

func (t *keyTree) newKey() *Key {
	t.count++
	key := &Key{id: t.count}
	key.self = hashed(value{keys: []*Key{key}})
	return key
}

func (t *keyTree) child(parent *Key, name string) *Key {
	if parent.Children[name] == nil {
		if parent.Children == nil {
			parent.Children = map[string]*Key{}
		}
		parent.Children[name] = t.newKey()
	}
	return parent.Children[name]
}

func (t *keyTree) anyChild(parent *Key) *Key {
	if parent.Any == nil {
		parent.Any = t.newKey()
	}
	return parent.Any
}

func (t *keyTree) descend(key *Key, path []string) *Key {
	for _, name := range path {
		key = t.child(key, name)
	}
	return key
}

// copyReads makes everything that is read below from also read below to.
func (t *keyTree) copyReads(to, from *Key) {
	to.Whole = to.Whole || from.Whole
	for name, child := range from.Children {
		t.copyReads(t.child(to, name), child)
	}
	if from.Any != nil {
		t.copyReads(t.anyChild(to), from.Any)
	}
}
