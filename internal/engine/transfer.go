package engine

import (
	"context"
	"iter"

	"golang.org/x/sync/errgroup"

	"github.com/starkgpu/starkgpu/internal/driver"
	"github.com/starkgpu/starkgpu/internal/parallel"
)

// Tile is a rectangle of a view, in memory that the host can reach.
type Tile struct {
	Row, Rows int // within the view
	Col, Cols int

	data         []byte
	pitch        int // bytes from one column to the next
	elementBytes int
}

// Column returns the tile's part of a column of the view.
func (t Tile) Column(col int) []byte {
	bytes := t.Rows * t.elementBytes
	return t.data[(col-t.Col)*t.pitch:][:bytes:bytes]
}

// Packed returns the tile's columns end to end, or nil if there are gaps between them.
func (t Tile) Packed() []byte {
	if t.pitch != t.Rows*t.elementBytes {
		return nil
	}
	return t.data[:t.Cols*t.pitch]
}

// Order is how the host holds a matrix, which decides the shape of the tiles.
type Order bool

// A tile for ByRows spans many columns, so that the host's rows are read in runs.
const (
	ByColumns Order = false
	ByRows    Order = true
)

const (
	// A staged transfer moves chunks, so that the host fills or empties one while
	// others are on the bus. The last chunk's trip cannot be hidden.
	chunkBytes     = 8 << 20
	chunksInFlight = 6
	// copyGrain is the number of bytes worth a goroutine.
	copyGrain = 512 << 10
	// rowRun is the number of columns in a ByRows chunk that cannot hold whole ones.
	rowRun = 64
)

// Write overwrites the job's Dst, v, with what fill puts in tiles that cover it.
// It calls fill from several goroutines, and never after it has returned.
func (j *Job) Write(ctx context.Context, v View, order Order, fill func(Tile)) error {
	if err := ctx.Err(); err != nil {
		return wrap(j.op, err)
	}
	if j.device.info.Unified {
		return j.visit(ctx, v, order, driver.Write, fill)
	}
	return j.eachChunk(ctx, v, order, func(ctx context.Context, part View) error {
		staging, err := j.device.take(ctx, driver.Upload, part.bytes())
		if err != nil {
			return err
		}
		v.stagedTile(part, staging).spread(order, fill)
		done, err := j.send(ctx, part, staging)
		if err != nil {
			return err
		}
		return await(ctx, done)
	})
}

// eachChunk moves several chunks at once, so that the cores copy some while others are on the bus.
func (j *Job) eachChunk(ctx context.Context, v View, order Order, move func(context.Context, View) error) error {
	if v.bytes() <= chunkBytes && v.Run(0) == v.cols && !v.Empty() {
		return wrap(j.op, move(ctx, v)) // which spares a small transfer a goroutine's start
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(chunksInFlight)
	for part := range v.chunks(order) {
		group.Go(func() error { return move(ctx, part) })
	}
	return wrap(j.op, group.Wait())
}

// send queues the upload of staging, and gives it up.
func (j *Job) send(ctx context.Context, dst View, staging *block) (chan error, error) {
	b := newBatch(j.op)
	b.upload(dst, staging)
	b.writes = append(b.writes, dst)
	b.awaited = true
	done := b.returnStaging(j.device, staging)
	err := j.device.enqueue(ctx, b)
	if err != nil {
		j.device.give(staging)
	}
	return done, err
}

// Read passes drain tiles that cover the job's Src, v, as Write does to fill.
func (j *Job) Read(ctx context.Context, v View, order Order, drain func(Tile)) error {
	if j.device.info.Unified {
		return j.visit(ctx, v, order, driver.Read, drain)
	}
	return j.eachChunk(ctx, v, order, func(ctx context.Context, part View) error {
		staging, err := j.fetch(ctx, part)
		if err != nil {
			return err
		}
		defer j.device.give(staging)
		v.stagedTile(part, staging).spread(order, drain)
		return nil
	})
}

// fetch downloads a view that lies in one allocation into staging, which the caller must give back.
func (j *Job) fetch(ctx context.Context, src View) (*block, error) {
	staging, err := j.device.take(ctx, driver.Download, src.bytes())
	if err != nil {
		return nil, err
	}
	b := newBatch(j.op)
	b.download(staging, src)
	b.reads = append(b.reads, src)
	done := b.fence(staging, driver.Read)
	if err = j.device.enqueue(ctx, b); err == nil {
		err = await(ctx, done)
	}
	if err != nil {
		j.device.give(staging)
		return nil, err
	}
	return staging, nil
}

// visit is a transfer on unified memory: one copy, made while the queue stands
// still, so that no other goroutine's work touches the allocation meanwhile.
func (j *Job) visit(ctx context.Context, v View, order Order, access driver.Access, f func(Tile)) error {
	for part := range v.allocations() {
		hold := make(chan struct{})
		err := j.expose(ctx, part, access, hold)
		if err == nil {
			v.directTile(part).spread(order, f)
		}
		close(hold)
		if err != nil {
			return wrap(j.op, err)
		}
	}
	return nil
}

// expose waits until the host can reach a view that lies in one unified allocation.
func (j *Job) expose(ctx context.Context, part View, access driver.Access, hold <-chan struct{}) error {
	b := newBatch(j.op)
	if access&driver.Read != 0 {
		b.reads = append(b.reads, part)
	}
	if access&driver.Write != 0 {
		b.exposed = part
	}
	done := b.fence(part.block(), access)
	b.fences[0].hold = hold
	if err := j.device.enqueue(ctx, b); err != nil {
		return err
	}
	if err := await(ctx, done); err != nil {
		return err
	}
	if access&driver.Write != 0 {
		j.device.recordOutcome(&batch{writes: []View{part}}, nil)
	}
	return nil
}

func (b *batch) upload(dst View, staging *block) {
	b.commands = append(b.commands, command{kind: commandCopy, dst: dst.block(), src: staging, region: dst.regionFromStaging()})
}

func (b *batch) download(staging *block, src View) {
	r := src.regionFromStaging()
	r.DstOffset, r.DstPitch, r.SrcOffset, r.SrcPitch = r.SrcOffset, r.SrcPitch, r.DstOffset, r.DstPitch
	b.commands = append(b.commands, command{kind: commandCopy, dst: staging, src: src.block(), region: r})
}

// returnStaging has Upload memory mapped again after the batch, and pooled.
func (b *batch) returnStaging(d *Device, staging *block) chan error {
	done := make(chan error, 1)
	b.fences = append(b.fences, fence{block: staging, access: driver.Write, done: done, then: func() { d.give(staging) }})
	return done
}

func (v View) bytes() int64 { return int64(v.rows) * int64(v.cols) * int64(v.ElementBytes()) }

// regionFromStaging describes a copy to v from its columns laid end to end.
func (v View) regionFromStaging() driver.Region {
	size := int64(v.ElementBytes())
	r := driver.Region{
		DstOffset: int64(v.offset()) * size, DstPitch: int64(v.store.rows) * size,
		SrcPitch: int64(v.rows) * size, Width: int64(v.rows) * size, Count: int64(v.cols),
	}
	if r.DstPitch == r.Width {
		r.Width, r.Count = r.Width*r.Count, 1
	}
	return r
}

// allocations splits v into the parts that lie in one allocation each.
func (v View) allocations() iter.Seq[View] {
	return func(yield func(View) bool) {
		for col := 0; col < v.cols && v.rows > 0; col += v.Run(col) {
			if !yield(v.Columns(col, col+v.Run(col))) {
				return
			}
		}
	}
}

// chunks splits v into parts of about chunkBytes.
func (v View) chunks(order Order) iter.Seq[View] {
	return func(yield func(View) bool) {
		elements := max(1, chunkBytes/v.ElementBytes())
		for part := range v.allocations() {
			cols := max(1, elements/part.rows)
			if order == ByRows {
				cols = max(cols, min(rowRun, part.cols))
			}
			rows := max(1, elements/cols)
			for col := 0; col < part.cols; col += cols {
				for row := 0; row < part.rows; row += rows {
					if !yield(part.Columns(col, min(col+cols, part.cols)).Slice(row, min(row+rows, part.rows))) {
						return
					}
				}
			}
		}
	}
}

func (v View) tile(part View, data []byte, rows int) Tile {
	size := v.ElementBytes()
	return Tile{
		Row: part.row - v.row, Rows: part.rows, Col: part.col - v.col, Cols: part.cols,
		data: data, pitch: rows * size, elementBytes: size,
	}
}

func (v View) stagedTile(part View, staging *block) Tile {
	return v.tile(part, staging.memory.Bytes(), part.rows)
}

func (v View) directTile(part View) Tile {
	return v.tile(part, part.block().memory.Bytes()[part.offset()*v.ElementBytes():], v.store.rows)
}

// spread calls f on parts of the tile, from as many goroutines as its size repays.
func (t Tile) spread(order Order, f func(Tile)) {
	const manyColumns = 64
	if order == ByColumns && t.Cols >= manyColumns || t.Cols > t.Rows {
		parallel.Range(t.Cols, copyGrain/(t.Rows*t.elementBytes), func(lo, hi int) {
			part := t
			part.Col, part.Cols, part.data = t.Col+lo, hi-lo, t.data[lo*t.pitch:]
			f(part)
		})
		return
	}
	parallel.Range(t.Rows, copyGrain/(t.Cols*t.elementBytes), func(lo, hi int) {
		part := t
		part.Row, part.Rows, part.data = t.Row+lo, hi-lo, t.data[lo*t.elementBytes:]
		f(part)
	})
}
