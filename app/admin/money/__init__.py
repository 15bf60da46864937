"""The pages that recruit and pay."""
