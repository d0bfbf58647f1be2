"""Writing the model as Markdown, and reading Markdown back."""
