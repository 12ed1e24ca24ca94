"""What the service gives to browsers: the recorder, the demo and the console."""
