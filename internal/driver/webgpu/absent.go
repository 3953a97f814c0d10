//go:build !cgo

package webgpu

import (
	"errors"

	"github.com/starkgpu/starkgpu/internal/driver"
)

var errAbsent = errors.New("this program was built without WebGPU, which needs a C compiler and CGO_ENABLED=1")

func list() ([]driver.Info, error)                    { return nil, errAbsent }
func open(int, driver.Options) (driver.Driver, error) { return nil, errAbsent }
