package engine

import (
	"context"

	"github.com/starkgpu/starkgpu/internal/fault"
)

// WriteColumns sets v to a slice for each column, and waits. T is the size of v's elements.
func WriteColumns[T any](ctx context.Context, op string, v View, columns ...[]T) error {
	job, err := Begin(op, Dst("the buffer", &v))
	if err != nil {
		return err
	}
	defer job.End()
	if err := checkColumns(op, v, columns); err != nil {
		return err
	}
	return job.Write(ctx, v, ByColumns, func(t Tile) {
		for col := t.Col; col < t.Col+t.Cols; col++ {
			copy(Cast[T](t.Column(col)), columns[col][t.Row:])
		}
	})
}

// ReadColumns is the reverse of WriteColumns.
func ReadColumns[T any](ctx context.Context, op string, v View, columns ...[]T) error {
	job, err := Begin(op, Src("the buffer", &v))
	if err != nil {
		return err
	}
	defer job.End()
	if err := checkColumns(op, v, columns); err != nil {
		return err
	}
	return job.Read(ctx, v, ByColumns, func(t Tile) {
		for col := t.Col; col < t.Col+t.Cols; col++ {
			copy(columns[col][t.Row:], Cast[T](t.Column(col)))
		}
	})
}

func checkColumns[T any](op string, v View, columns [][]T) error {
	if len(columns) != v.cols {
		return fault.Invalid(op, "there are %d slices, want one for each of the buffer's %d columns", len(columns), v.cols)
	}
	for i, c := range columns {
		if len(c) != v.rows {
			return fault.Invalid(op, "column %d has %d elements, want %d", i, len(c), v.rows)
		}
	}
	return nil
}
