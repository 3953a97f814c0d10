// Package scan finds the Monero outputs that belong to view keys, many transactions and many
// accounts at a time.
//
// Put raw transactions in a [Batch], in chain order, and give it to a [Scanner] that holds the
// accounts. Package monerod fetches them from a node. A view key shows what an account received,
// not what it has spent.
//
// Carrot outputs are scanned as of commit c7b6ee459f09ec00b444b565c122560bfc0bfda8 of
// monero-project/monero. That protocol is not final, and this package will follow its changes.
//
// For other scanners there are the batched operations alone: [KeyDerivations], [X25519],
// [Bytes], [BytesMontgomery], [HashToPoint] and [HashToPointUnbiased].
package scan
