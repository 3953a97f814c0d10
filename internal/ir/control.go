package ir

// Thread returns the thread's index in its workgroup.
func (b *Builder) Thread() Word { return Word{value{n: b.inKernel().pure(opThread, 1, 0)}} }

// Group returns the workgroup's index in the launch.
func (b *Builder) Group() Word {
	inDispatch := Word{value{n: b.inKernel().pure(opGroup, 1, 0)}}
	return inDispatch.Add(b.param(0))
}

// Global returns the thread's index in the launch.
func (b *Builder) Global() Word { return b.Group().Mul(Const(b.Threads())).Add(b.Thread()) }

// inKernel refuses what only the kernel's own body may do.
func (b *Builder) inKernel() *Builder {
	if !b.block.within(b.kernel.body) {
		Failf("a function made by Call depends on more than its arguments")
	}
	return b
}

// Var is a word that can change.
type Var struct{ n *node }

// Var declares a variable in the current block.
func (b *Builder) Var(initial Word) Var { return Var{b.emit(opVar, 1, initial.v)} }

// Get returns the variable's present value, which a later Set does not alter.
func (v Var) Get() Word { return Word{value{n: v.n.builder.emit(opGet, 1, value{n: v.n})}} }

// Set assigns to the variable.
func (v Var) Set(x Word) { v.n.builder.emit(opSet, 0, value{n: v.n}, x.v) }

// Vars are variables that change together.
type Vars []Var

// Vars declares a variable for each word.
func (b *Builder) Vars(initial []Word) Vars {
	vars := make(Vars, len(initial))
	for i, x := range initial {
		vars[i] = b.Var(x)
	}
	return vars
}

// Get returns the present values.
func (vs Vars) Get() []Word {
	words := make([]Word, len(vs))
	for i, v := range vs {
		words[i] = v.Get()
	}
	return words
}

// Set assigns to all the variables.
func (vs Vars) Set(words []Word) {
	if len(words) != len(vs) {
		Failf("%d words assigned to %d variables", len(words), len(vs))
	}
	for i, v := range vs {
		v.Set(words[i])
	}
}

// nest records body in a block of its own, within parent.
func (b *Builder) nest(parent *block, body func()) *block {
	outer, inner := b.block, &block{parent: parent}
	b.block = inner
	body()
	b.block, outer.lastCarry = outer, nil
	return inner
}

// If runs then in the threads where c holds.
func (b *Builder) If(c Bool, then func()) { b.IfElse(c, then, nil) }

// IfElse runs then where c holds, and otherwise in the other threads.
func (b *Builder) IfElse(c Bool, then, otherwise func()) {
	switch {
	case c.v.is(1):
		then()
	case c.v.is(0):
		if otherwise != nil {
			otherwise()
		}
	default:
		n := b.emit(opIf, 0, c.v)
		n.body = b.nest(b.block, then)
		if otherwise != nil {
			n.orElse = b.nest(b.block, otherwise)
		}
	}
}

// When returns then() where c holds, and otherwise in the other threads.
func (b *Builder) When(c Bool, otherwise []Word, then func() []Word) []Word {
	result := b.Vars(otherwise)
	b.If(c, func() { result.Set(then()) })
	return result.Get()
}

// While repeats body as long as cond holds. Device loops are never unrolled.
// Mesa 22's software device allows a thread 65,535 iterations in all its loops together.
func (b *Builder) While(cond func() Bool, body func()) {
	n := b.emit(opLoop, 0)
	n.body = b.nest(b.block, func() {
		b.emit(opBreakUnless, 0, cond().v)
		body()
	})
}

// Await returns read()'s words once it reports them ready. They come from a
// workgroup that has already started, which needs [Target.ForwardProgress].
func (b *Builder) Await(words int, read func() (got []Word, ready Bool)) []Word {
	if !b.Target.ForwardProgress {
		Failf("a wait could last for ever on this target")
	}
	b.kernel.Waits = true
	result := b.Vars(make([]Word, words))
	b.While(func() Bool {
		got, ready := read()
		result.Set(got)
		return ready.Not()
	}, func() {})
	return result.Get()
}

// For runs body for i from lo up to, but not including, hi.
func (b *Builder) For(lo, hi Word, body func(i Word)) {
	counter := b.Var(lo)
	var i Word
	b.While(func() Bool {
		i = counter.Get()
		return i.Lt(hi)
	}, func() {
		body(i)
		counter.Set(i.Add(Const(1)))
	})
}

// Fold is For with a state that each iteration replaces. It returns the last one.
func (b *Builder) Fold(lo, hi Word, initial []Word, step func(i Word, state []Word) []Word) []Word {
	state := b.Vars(initial)
	b.For(lo, hi, func(i Word) { state.Set(step(i, state.Get())) })
	return state.Get()
}

// A function is code that WGSL holds once, however often it is called.
type function struct {
	name      string
	arguments []Word
	results   []value
	body      *block
	live      bool
}

// Call returns body(args). The body is built on the first call with that name
// only, and may depend on nothing but its arguments. It is a function in WGSL,
// whose compiler is quadratic in the length of one function, and is inlined in PTX.
func (b *Builder) Call(name string, args []Word, body func(args []Word) []Word) []Word {
	f := b.function(name, len(args), body)
	n := b.emit(opCall, len(f.results), values(args)...)
	n.callee = f
	b.block.lastCarry = nil
	return n.words()
}

func (b *Builder) function(name string, arity int, body func(args []Word) []Word) *function {
	for _, f := range b.kernel.functions {
		if f.name == name {
			if len(f.arguments) != arity {
				Failf("function %s takes %d words, not %d", name, len(f.arguments), arity)
			}
			return f
		}
	}
	f := &function{name: name}
	f.body = b.nest(nil, func() {
		for range arity {
			f.arguments = append(f.arguments, Word{value{n: b.emit(opArgument, 1)}})
		}
		f.results = values(body(append([]Word(nil), f.arguments...)))
		b.checkScope(f.results)
	})
	b.kernel.functions = append(b.kernel.functions, f)
	return f
}
