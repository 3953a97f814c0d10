package rowwise

import (
	"fmt"
	"hash/crc32"
	"slices"
	"unique"
	"unsafe"

	"github.com/starkgpu/starkgpu/internal/algebra"
	"github.com/starkgpu/starkgpu/internal/circuit"
	"github.com/starkgpu/starkgpu/internal/engine"
	"github.com/starkgpu/starkgpu/internal/ir"
	"github.com/starkgpu/starkgpu/kernels/arith"
)

// What the parameters of a fused kernel have room for.
const (
	maxReaches     = 32
	maxTransfers   = 300
	maxScalarWords = 560
	maxBindings    = 32
)

// The longest kernels, after inlining, that compile in a few seconds.
const (
	maxStatements         = 20000
	maxWGSLStatements     = 10000 // through NVIDIA's Vulkan driver, one of twice that runs slower than its two halves
	maxSoftwareStatements = 2000
)

// A long program is cut into shorter stages. More of those are alike and share a kernel, so there is less to compile.
const fewStages, shortTransfers = 4, 180

// mostStages returns how many are worth compiling for so many rows. Each takes a driver up to a second.
func mostStages(rows int, software bool) int {
	switch {
	case rows < 1<<12:
		return 1
	case rows < 1<<15 || software:
		return fewStages
	}
	return 256
}

// budget is what one kernel can take, and be quick to compile.
func budget(j *engine.Job, f *algebra.Field) circuit.Budget {
	b := circuit.Budget{Transfers: maxTransfers, Reaches: maxReaches, Scalars: maxScalarWords / f.Words, Statements: maxWGSLStatements, Transfer: 3, Product: 100, Sum: 14}
	if j.Target().WideMultiply {
		b.Statements, b.Product, b.Sum = maxStatements, 30, 8
	}
	if j.Device().Info().Software {
		b.Statements = maxSoftwareStatements
	}
	if f.Words == 1 {
		b.Product, b.Sum = b.Product/5, b.Sum/3
	}
	return b
}

// fuse runs a call as a kernel for each of its stages, and reports whether it could.
func fuse(j *engine.Job, c *circuit.Call) bool {
	whole, most := c.Program, mostStages(c.Rows(), j.Device().Info().Software)
	b := budget(j, c.Field)
	stages := whole.Split(b)
	if len(stages.Programs) > fewStages {
		b.Transfers = shortTransfers
		stages = whole.Split(b)
	}
	// What is carried takes no more memory than the columns that are read, or than the interpreter would.
	if len(stages.Programs) == 0 || len(stages.Programs) > most || stages.Carried > max(len(whole.Loads.Moves), maxRegisters/max(c.Rows(), 1)) {
		return false
	}
	if stages.Carried > 0 && j.Try(func() { c.Matrices[circuit.Carried] = j.Scratch(c.Rows(), stages.Carried, c.Field.Bytes()) }) != nil {
		return false // the interpreter can make do with less
	}
	defer c.Stage(whole)
	dst, steps, lastGroups := c.Matrices[circuit.Dst], 1, engine.Groups(c.Rows(), ir.MaxThreads)
	if c.Sum != nil { // each workgroup leaves a row of sums
		steps = min(engine.Groups(lastGroups, enoughGroups), maxSumSteps)
		if lastGroups = engine.Groups(lastGroups, steps); lastGroups > 1 {
			c.Matrices[circuit.Dst] = j.Scratch(lastGroups, dst.Cols(), dst.ElementBytes())
			defer func() { c.Matrices[circuit.Dst] = dst }()
		}
	}
	launches := make([]launch, len(stages.Programs))
	for i, stage := range stages.Programs {
		if c.Stage(stage); !launches[i].plan(c, min(j.Target().MaxBuffers, maxBindings)) {
			return false
		}
	}
	for i := range launches {
		engine.Prepare(j, launches[i].kernel)
	}
	for i := range launches {
		l, groups := &launches[i], engine.Groups(c.Rows(), ir.MaxThreads)
		if i == len(launches)-1 {
			l.params.Steps, groups = uint32(steps), lastGroups
		}
		engine.Launch(j, l.kernel, groups, &l.params, l.buffers...)
	}
	if c.Sum != nil && lastGroups > 1 {
		addRows(j, c, dst, c.Matrices[circuit.Dst])
	}
	return true
}

// structure is all that a fused kernel is specialised on. It holds no value,
// offset or column number, so programs that differ only in those share a kernel.
type structure struct {
	field               *algebra.Field
	code, loads, stores string              // the bytes of the program's slices
	sums                int                 // of the stores
	bindings            [maxTransfers]uint8 // of the loads followed by the stores
}

// bytesOf does not copy, which is sound since a program never changes.
func bytesOf[T any](items []T) string {
	bytes := engine.Cast[byte](items)
	return unsafe.String(unsafe.SliceData(bytes), len(bytes))
}

func itemsOf[T any](bytes string) []T {
	var item T
	items := make([]T, len(bytes)/int(unsafe.Sizeof(item)))
	copy(engine.Cast[byte](items), bytes)
	return items
}

// fusedKernel is one pointer, so a launch needs no allocation.
type fusedKernel struct{ unique.Handle[structure] }

type fusedParams[W ir.Param] struct {
	Order   order[W]
	Steps   W // the rows of each thread, if there are sums
	Amounts [maxReaches]W
	Starts  [maxTransfers]W
	Scalars [maxScalarWords]W
}

func (k fusedKernel) String() string {
	return fmt.Sprintf("fused expression %08x", crc32.ChecksumIEEE(fmt.Append(nil, k.Value())))
}

// Build runs the program while the kernel is built, on registers that hold the kernel's values.
func (k fusedKernel) Build(b *ir.Builder) {
	b.AllowSpills()
	b.SetGroupsPerDispatch(1 << 15)
	s, p := k.Value(), ir.Params[fusedParams[ir.Word]](b)
	f := arith.New(b, s.field)
	loads, stores := itemsOf[circuit.Move](s.loads), itemsOf[circuit.Move](s.stores)
	var declared, buffers []arith.Memory // the second for each transfer
	for _, binding := range s.bindings[:len(loads)+len(stores)] {
		if int(binding) == len(declared) {
			declared = append(declared, f.Data("matrix"))
		}
		buffers = append(buffers, declared[binding])
	}
	index := func(transfer int, m circuit.Move, row ir.Word) ir.Word {
		return reach(p.Order, ir.Const(m.Access), p.Amounts[m.Reach], row).Mul(ir.Const(m.Stride)).Add(p.Starts[transfer])
	}

	// run does a row, and returns what is to be summed.
	run := func(row ir.Word) []arith.Value {
		registers, notLoaded := map[circuit.Operand]arith.Value{circuit.Previous: f.Zero()}, map[circuit.Operand]int{}
		for i, m := range loads {
			notLoaded[circuit.Operand(m.Register)] = i
		}
		read := func(o circuit.Operand) arith.Value {
			if o >= circuit.FirstScalar {
				return arith.Value{p.Scalars[int(o-circuit.FirstScalar)*s.field.Words:][:s.field.Words]}
			}
			if i, ok := notLoaded[o]; ok {
				registers[o] = buffers[i].Load(index(i, loads[i], row))
				delete(notLoaded, o)
			}
			return registers[o]
		}
		for _, in := range itemsOf[circuit.Instruction](s.code) {
			result := execute(f, ir.Const(in.Head), read(in.X), read(in.Y), read(in.Z))
			registers[circuit.Previous], registers[in.Result()] = result, result
		}
		// Every load comes before the first store, since dst may be an input.
		outputs := make([]arith.Value, len(stores))
		for i, m := range stores {
			outputs[i] = read(circuit.Operand(m.Register))
		}
		for i := s.sums; i < len(stores); i++ {
			buffers[len(loads)+i].Store(index(len(loads)+i, stores[i], row), outputs[i])
		}
		return outputs[:s.sums]
	}
	if s.sums == 0 {
		b.If(b.Global().Lt(p.Order.Rows), func() { run(b.Global()) })
		return
	}
	b.SetStepsPerDispatch(p.Steps, 1<<15)
	totals := sumRows(f, s.sums, p.Steps, p.Order.Rows, run)
	b.If(b.Thread().IsZero(), func() {
		for i, total := range totals {
			buffers[len(loads)+i].Store(index(len(loads)+i, stores[i], b.Group()), total)
		}
	})
}

// A launch is that of one stage.
type launch struct {
	kernel  fusedKernel
	params  fusedParams[uint32]
	buffers []engine.View
}

// plan reports whether the stage touches few enough allocations.
func (l *launch) plan(c *circuit.Call, maxBuffers int) bool {
	s := structure{field: c.Field, sums: c.Sums(), code: bytesOf(c.Code), loads: bytesOf(c.Loads.Moves), stores: bytesOf(c.Stores.Moves)}
	l.params.Order = orderOf(c)
	for i := range c.Reaches {
		l.params.Amounts[i] = uint32(c.Amount(uint32(i)))
	}
	copy(l.params.Scalars[:], c.Scalars)
	transfer := 0
	for _, places := range [][]circuit.Place{c.Loads.Places, c.Stores.Places} {
		for _, place := range places {
			column := c.Column(place)
			binding := slices.IndexFunc(l.buffers, column.SameAllocation)
			if binding < 0 {
				binding, l.buffers = len(l.buffers), append(l.buffers, column)
			}
			l.params.Starts[transfer], s.bindings[transfer] = start(c, place), uint8(binding)
			transfer++
		}
	}
	l.kernel = fusedKernel{unique.Make(s)}
	return len(l.buffers) <= maxBuffers
}
