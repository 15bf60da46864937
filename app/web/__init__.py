"""What every HTTP response shares: headers, errors, static files, limits and health."""
