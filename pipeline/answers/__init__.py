"""What the public functions return: values of the stages below, which can also be drawn and saved."""
