"""What queries take under a memory limit: `./dev bench --suite memory`."""
