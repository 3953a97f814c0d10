// Package api checks that the module's exported API is only ever added to, against
// the listing in api.txt. It has only tests. After exporting something, run
//
//	go test ./internal/api -update
package api
