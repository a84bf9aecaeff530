"""Reading the SQL in a query. Nothing is ever run. Importing these modules loads sqlglot."""
