"""The agent hosts. Each is one file that maps its events, its settings and its transcripts."""
