"""Writing a witness, and checking one against its inputs."""
