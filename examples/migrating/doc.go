// Package migrating holds an Example for each row of docs/migrating.md, the guide for
// someone who comes from gnark-crypto, sppark, ICICLE or Plonky3.
package migrating
