"""The build: inputs to rows, rows to pending shards, pending shards to final ones.

No step needs another to have finished. The shards are the only record of rows, and the ledger the
only record of inputs; a row is stored before its input is recorded, and a new shard before the ones
that it replaces are removed. So a build that is cut short leaves at worst a row twice, and every
build starts by keeping the best row of each id.

| module | job |
|---|---|
| `request` | what the user asks, and what they are told |
| `run` | the steps below, in order |
| `planning` | which inputs are left to do |
| `runners`, `converting`, `rows` | inputs to pending shards, on this machine or a cluster |
| `ledger`, `index` | what became of each input, on disk and in a temporary database |
| `copies`, `takedown` | which rows must go |
| `revising` | rows that must change: corrected, masked, less a document, or of format 1 |
| `packing` | pending and small shards into final ones |
| `accounts` | the counts and lists that a build leaves |
"""
