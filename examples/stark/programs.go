package main

import (
	"slices"

	"github.com/starkgpu/starkgpu/expr"
	"github.com/starkgpu/starkgpu/field"
)

// What the programs read, and each proof binds.
var (
	traceMatrix       = expr.NewMatrix[field.Element]("trace")
	productMatrix     = expr.NewMatrix[field.E2]("running product")
	quotientsMatrix   = expr.NewMatrix[field.E2]("quotient's pieces")
	inversesMatrix    = expr.NewMatrix[field.Element]("inverse divisors")
	deepInverseMatrix = expr.NewMatrix[field.E2]("inverse DEEP divisor")

	gammaParam  = expr.NewParam[field.E2]("gamma")
	alphaParam  = expr.NewParam[field.E2]("alpha")
	zParam      = expr.NewParam[field.E2]("z")
	betaParam   = expr.NewParam[field.E2]("beta")
	atZParam    = expr.NewParam[field.E2]("columns at z")
	atNextParam = expr.NewParam[field.E2]("columns a row after z")
)

// programs are a statement's formulas, compiled for any number of proofs on any device.
type programs struct {
	of                              statement
	divisorsProgram                 *expr.Program[field.Element]
	factorsProgram, quotientProgram *expr.Program[field.E2]
	deepDivisorProgram, deepProgram *expr.Program[field.E2]
}

func compile(s statement) (_ *programs, err error) {
	defer catch(&err)
	a := air[expr.Expr]{s, expr.Const[field.Element], gammaParam.Expr(), alphaParam.Expr(), zParam.Expr(), betaParam.Expr()}
	rowAt := func(offset int) []expr.Expr {
		return slices.Concat(cells(traceMatrix, s.cols, offset), cells(productMatrix, 1, offset), cells(quotientsMatrix, pieces, offset))
	}
	// The quotient is evaluated on pieces * rows points, where the trace's next row is pieces further on.
	x, row, next := expr.X(), rowAt(0), rowAt(pieces)
	return &programs{
		of:                 s,
		factorsProgram:     must(expr.Compile[field.E2](a.factors(row))),
		divisorsProgram:    must(expr.Compile[field.Element](a.divisors(x)...)),
		quotientProgram:    must(expr.Compile[field.E2](a.quotient(x, row, next, cells(inversesMatrix, 3, 0)))),
		deepDivisorProgram: must(expr.Compile[field.E2](a.deepDivisor(x))),
		deepProgram:        must(expr.Compile[field.E2](a.deep(x, row, atZParam.Expr(), atNextParam.Expr(), deepInverseMatrix.At(0, 0)))),
	}, nil
}

func cells[K field.Value](m expr.Matrix[K], cols, offset int) (row []expr.Expr) {
	for col := range cols {
		row = append(row, m.At(col, offset))
	}
	return row
}
