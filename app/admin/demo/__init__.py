"""`pawlab demo`: a throwaway study, with a simulated past and simulated visitors."""
