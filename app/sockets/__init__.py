"""The Socket.IO server, its transport and its limits."""
