"""What participants meet: entry, the pages, and the task's socket."""
