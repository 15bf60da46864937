"""The best machine teacher: solved exactly, approximated by the map, or learned by TD3."""
