"""Simulated participants, who reach a server over real HTTP and websockets."""
