"""The validated shapes of filings, runs and cards. Imports nothing else of ours."""
