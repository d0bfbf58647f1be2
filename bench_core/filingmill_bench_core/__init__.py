"""What both benchmarks need: versioned folders, resumable runs, intervals and leaderboards."""
