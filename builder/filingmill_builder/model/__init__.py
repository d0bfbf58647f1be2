"""What the stages hand to each other: blocks, documents, metadata and the audit's verdict."""
