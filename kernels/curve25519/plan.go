package curve25519

import (
	"math/bits"
	"unsafe"

	"github.com/starkgpu/starkgpu/internal/engine"
	"github.com/starkgpu/starkgpu/internal/monero"
	"github.com/starkgpu/starkgpu/internal/parallel"
)

// A plan records the steps that the back end's calls share.
type plan struct{ *engine.Session }

const keyBytes = 4 * keyWords

// column returns scratch for n items. It is allocated in powers of two, because n varies with the data.
func (p plan) column(n, itemBytes int) engine.View {
	return p.Scratch(1<<bits.Len(uint(n-1)), 1, itemBytes).Slice(0, n)
}

// newInput returns a column of n items, and the memory in which to put them.
func newInput[T any](p plan, n int) (engine.View, []T) {
	v := p.column(n, int(unsafe.Sizeof(*new(T))))
	return v, engine.Send[T](p.Session, v, n)
}

func upload[T any](p plan, items []T) engine.View {
	v, staged := newInput[T](p, len(items))
	parallel.Range(len(items), 1<<15, func(lo, hi int) { copy(staged[lo:hi], items[lo:hi]) })
	return v
}

// uploadSecrets returns a column of secret(0) to secret(n − 1).
func (p plan) uploadSecrets(n int, secret func(i int) monero.Key) engine.View {
	v := p.column(n, keyBytes)
	staged := engine.SendSecret[monero.Key](p.Session, v, n)
	for i := range staged {
		staged[i] = secret(i)
	}
	return v
}

// launch gives each of n items a thread.
func (p plan) launch(kernel engine.Kernel, n int, buffers ...engine.View) {
	p.launchWith(kernel, n, 1, false, buffers...)
}

func (p plan) launchWith(kernel engine.Kernel, n, scalars int, option bool, buffers ...engine.View) {
	params := itemParams[uint32]{Items: uint32(n), Scalars: uint32(scalars)}
	if option {
		params.Option = 1
	}
	engine.Launch(p.Job, kernel, engine.Groups(n, threads), &params, buffers...)
}

func (p plan) invert(elements engine.View) {
	n := elements.Rows()
	engine.Launch(p.Job, invertKernel{}, engine.Groups(n, threads*inversesPerThread), &itemParams[uint32]{Items: uint32(n)}, elements)
}

// decodedKeys are the columns that [decodeKernel] writes.
type decodedKeys struct{ points, us, ok engine.View }

func (p plan) newDecodedKeys(n int) decodedKeys {
	return decodedKeys{p.column(n, 2*keyBytes), p.column(n, keyBytes), p.column(n, 4)}
}

func (p plan) decode(dst decodedKeys, encoded engine.View, negated bool) decodedKeys {
	p.launchWith(decodeKernel{}, encoded.Rows(), 1, negated, encoded, dst.points, dst.us, dst.ok)
	return dst
}

func (p plan) uploadKeys(encoded []monero.Key) decodedKeys {
	return p.decode(p.newDecodedKeys(len(encoded)), upload(p, encoded), false)
}

// points are columns of projective coordinates.
type points struct{ x, y, z engine.View }

func (p plan) newPoints(n int) points {
	return points{p.column(n, keyBytes), p.column(n, keyBytes), p.column(n, keyBytes)}
}

// encode uses up the points, and returns their encodings.
func (p plan) encode(q points) engine.View {
	p.invert(q.z)
	p.launch(encodeKernel{}, q.y.Rows(), q.x, q.y, q.z)
	return q.y
}

// divide uses up its first two arguments, and returns the quotients.
func (p plan) divide(numerators, denominators, fingerprints engine.View) engine.View {
	p.invert(denominators)
	p.launch(ratioKernel{}, numerators.Rows(), numerators, denominators, fingerprints)
	return numerators
}

// combScalars is the number of scalars from which a table for each key pays. It costs about as much as one
// ladder, and then each multiplication costs a third of one. But a call has too few keys to fill a large GPU.
const combScalars = 8

// derive returns the encoding of 8·scalar·key for each key and scalar.
func (p plan) derive(scalars []monero.Key, r decodedKeys) engine.View {
	keys, width := r.points.Rows(), len(scalars)
	n := keys * width
	q := p.newPoints(n)
	if width < combScalars {
		multipliers := p.uploadSecrets(width, func(i int) monero.Key { return timesEight(&scalars[i]) })
		successors := p.column(n, 2*keyBytes)
		p.launchWith(ladderKernel{}, n, width, false, r.us, multipliers, q.x, q.z, successors)
		p.launchWith(recoverKernel{}, n, width, false, r.points, r.us, successors, q.x, q.y, q.z)
	} else {
		digits := p.uploadSecrets(width, func(i int) monero.Key { return combDigitsOf(&scalars[i]) })
		teeth, table := p.column(keyTeeth*keys, 4*keyBytes), p.column(keyEntries*keys, 4*keyBytes)
		p.launch(teethKernel{}, keys, r.points, teeth)
		p.launch(entriesKernel{}, table.Rows(), teeth, table)
		p.launchWith(combKernel{}, n, width, false, table, digits, q.x, q.y, q.z)
	}
	return p.encode(q)
}

// x25519 returns the product of each u and each scalar.
func (p plan) x25519(scalars, us []monero.Key) engine.View {
	n := len(us) * len(scalars)
	multipliers := p.uploadSecrets(len(scalars), func(i int) monero.Key {
		k := scalars[i]
		k[31] &= 0x7f
		return k
	})
	x, z := p.column(n, keyBytes), p.column(n, keyBytes)
	p.launchWith(ladderKernel{}, n, len(scalars), false, upload(p, us), multipliers, x, z, p.column(n, 2*keyBytes))
	return p.divide(x, z, p.column(n, 8))
}

// offsets are the columns in which points are moved by multiples of G.
type offsets struct{ slots, pairs, scalars, y, z, fingerprints engine.View }

func (p plan) newOffsets(n int) offsets {
	return offsets{p.column(n, 4), p.column(n, 8), p.column(n, keyBytes), p.column(n, keyBytes), p.column(n, keyBytes), p.column(n, 8)}
}

// fingerprint returns that of bases[slots[i]] + scalars[i]·G, for the first n values of i.
func (p plan) fingerprint(o offsets, n int, bases engine.View) engine.View {
	table := p.Table(engine.TableKey{Name: "multiples of the Ed25519 base point"}, len(baseTable()), keyBytes, func(v engine.View) {
		engine.Put(p.Job, v, baseTable())
	})
	p.launch(baseKernel{}, n, table, o.scalars, bases, o.slots, o.y, o.z)
	p.divide(o.y.Slice(0, n), o.z.Slice(0, n), o.fingerprints)
	return o.fingerprints.Slice(0, n)
}
