"""The game server. docs/protocol.md says what it speaks, and docs/hosting.md how it is built and run."""
