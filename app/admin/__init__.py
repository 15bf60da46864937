"""The researcher's dashboard, under `/admin`."""
