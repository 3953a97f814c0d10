//go:build nocuda || !(amd64 || arm64) || !((linux && !android) || windows)

package cuda

import (
	"errors"

	"github.com/starkgpu/starkgpu/internal/driver"
)

var errAbsent = errors.New("this program was built without CUDA, which needs Linux or Windows on amd64 or arm64, and no nocuda build tag")

func list() ([]driver.Info, error)                    { return nil, errAbsent }
func open(int, driver.Options) (driver.Driver, error) { return nil, errAbsent }
