"""Links to live agent sessions, and the requests and schedules that prompt them."""
