"""EDGAR submissions: a header and documents, in the `.txt` form or the feed's `.nc` form."""
