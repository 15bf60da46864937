"""The science of machine teaching, with no I/O, clock or global random state."""
