"""The data set: its columns, and writing, reading and verifying one."""
