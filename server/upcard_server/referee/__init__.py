"""The gRPC service, the clocks, and one sitting from start to end."""
