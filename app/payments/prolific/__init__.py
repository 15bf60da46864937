"""Running a study on Prolific: its listing, its submissions, and paying through its API."""
