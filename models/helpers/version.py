"""The release's number."""

VERSION = "0.5.0"
