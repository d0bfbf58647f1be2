"""The build: inputs to rows, rows to pending shards, pending shards to final ones.

No step needs another to have finished. The shards are the only record of rows, and the ledger the
only record of inputs; a row is stored before its input is recorded, and a new shard before the ones
that it replaces are removed. So a build that is cut short leaves at worst a row twice, and every
build starts by keeping the best row of each id.
"""
