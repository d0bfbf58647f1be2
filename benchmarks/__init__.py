"""Speed and fidelity beside the peers. Not shipped."""
