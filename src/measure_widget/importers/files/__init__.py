"""What `record` reads: filings as JSON, and data as CSV."""
