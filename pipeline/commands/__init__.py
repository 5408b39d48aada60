"""One module for each public function, and the command line over them in `cli`."""
