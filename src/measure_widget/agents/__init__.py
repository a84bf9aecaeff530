"""What we know of coding agents: their clients, set-up, requests and transcripts."""
