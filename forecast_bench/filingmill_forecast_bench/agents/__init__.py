"""Whatever answers an instance: baselines, the agent loop, Codex, and their confinement."""
