"""A statistical model of measurements that vary within a person and between people, for typing and raw vectors."""
